"""The unit of work of a comparison: a model with given learning settings, and the response rule that suits it."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

import numpy as np

from core.compare.criterion import RULE_SCALES, Criterion
from core.errors import InputError
from core.likelihood.answers import classed_answers
from core.likelihood.predictions import Predictions
from core.running.results import Results
from core.running.run import run
from core.study.study import Study
from core.tasks import tasks_for
from core.work import Work

BINS = 10  # of a distribution of scores
DRAWS = 20_000  # simulated people in such a distribution
STARTS = [[(lapse, sharpness / 8) for sharpness in range(1, 8)] for lapse in (0.1, 0.4)]  # as shares of their scales
NOTCHES = 20  # in a scale. The optimiser's first step is one, so it does not leap to where sharpness has no effect
SCALE = 1e6  # added to a loss, which turns the optimiser's relative tolerance into an absolute one


class Evaluation(NamedTuple):
    """What to work out."""

    source: Study | Predictions  # a study of the one model, unless its participants have learned already
    criterion: Criterion
    fold: int | None = None  # the one that is held out
    start: tuple[float, float] | None = (
        None  # the rule to improve on, as shares of its scales; or else several are tried
    )
    held: int | None = None  # the one of its two settings that stays as it starts
    reference: list[float] | None = None  # another point's influences, to get the error of the difference from it
    detailed: bool = False


class _Here(Executor):
    """Runs each batch at once, as an evaluation already has a worker to itself."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*args, **kwargs))
        return future


def predictions_of(study: Study, work: Work, earlier: Results | None = None) -> Predictions:
    """Of a study of one model."""
    answers, results = classed_answers(study), run(study, work, earlier, tasks_for(["accuracy"]))
    assert answers
    if not (predictions := Predictions.of(results, study.models[0], answers)):
        raise InputError("it takes no forced-choice test in some condition that has people")
    return predictions


def rule_of(shares: Any) -> dict[str, float]:
    return {key: scale.value(share, 8) for (key, scale), share in zip(RULE_SCALES.items(), shares)}


def evaluate(job: Evaluation) -> dict[str, Any]:
    """In plain numbers, for a journal: the `rule`, and the score of the rows that it was fitted to and of all rows."""
    try:
        predictions = (
            job.source if isinstance(job.source, Predictions) else predictions_of(job.source, Work(_Here(), 1))
        )
    except InputError as error:  # these settings pass a limit of the model
        return {"rule": [0.3, 0.3], "training": -np.inf, "total": -np.inf, "error": 0.0, "problem": str(error)}
    rows = job.criterion.training(job.fold)
    shares = _best_rule(job, lambda shares: -job.criterion.scores(predictions, **rule_of(shares))[rows].sum())
    rule = rule_of(shares)
    scores = job.criterion.scores(predictions, **rule)
    found: dict[str, Any] = {"rule": shares, "training": float(scores[rows].sum()), "total": float(scores.sum())}
    if job.reference is not None or job.detailed:
        influences = job.criterion.influences(predictions, **rule)
        alike = job.reference is not None and len(job.reference) == len(influences)
        found["error"] = float(np.linalg.norm(influences - job.reference if alike else influences))
    if job.detailed:
        found |= {"scores": scores.tolist(), "influences": influences.tolist()}
        if job.fold is None:
            found |= {"bias": job.criterion.bias(predictions, **rule), "simulated": predictions.size}
            found |= {"means": predictions.means(**rule).tolist(), "guesses": predictions.means(1, 1).tolist()}
            found["distribution"] = _distribution(predictions, rule) if job.criterion.means is None else []
    return found


def _best_rule(job: Evaluation, loss: Callable[[Any], float]) -> list[float]:
    from scipy.optimize import minimize

    def improved(start: tuple[float, float]) -> tuple[float, list[float]]:
        bounds = [(NOTCHES * share,) * 2 if at == job.held else (0, NOTCHES) for at, share in enumerate(start)]
        gain = 1e-4 if job.detailed else 0.01 if job.held is not None else 0.05  # a step that gains less is the last
        options = {"ftol": gain / SCALE, "eps": 1e-4, "maxfun": 150}
        found = minimize(lambda x: SCALE + loss(x / NOTCHES), NOTCHES * np.array(start), bounds=bounds, options=options)
        return found.fun, (found.x / NOTCHES).tolist()

    return min(map(improved, [job.start] if job.start else [min(starts, key=loss) for starts in STARTS]))[1]


def histogram(scores: np.ndarray) -> np.ndarray:
    """The share of scores in each of BINS equal bins; a score on an edge goes in the lower."""
    return np.bincount(np.clip(np.ceil(scores * BINS - 1e-9).astype(int) - 1, 0, BINS - 1), minlength=BINS) / len(
        scores
    )


def _distribution(predictions: Predictions, rule: dict[str, float]) -> list[float]:
    """The scores of simulated participants who answer the very trials that each person did."""
    random, people = np.random.default_rng(0), len(predictions.condition)
    rows = np.tile(np.arange(people), -(-DRAWS // people))
    who = random.integers(*(predictions.bounds[predictions.condition[rows] + end] for end in (0, 1)))
    trials = np.ceil(predictions.trials[rows]).astype(int)
    right = random.binomial(trials, predictions.chances(**rule)[who].clip(0, 1))
    return histogram(right.sum(axis=1) / trials.sum(axis=1)).tolist()
