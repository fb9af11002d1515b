"""The simulated participants from whom experiments are drawn."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError, error_context
from core.models.base import Model
from core.running.cell import Cell
from core.running.results import Results
from core.streams.material import Generated
from core.study.study import PLANS, Study
from core.tasks import tasks_for
from core.tasks.forced_choice import ACCURACY, ForcedChoice, Sitting
from core.tasks.response_rule import ResponseRule
from core.work import checkpoint

TESTING = tasks_for([ACCURACY.name])
SMALLEST, LARGEST = 32, 2048  # pools, unless the study itself has more participants
CEILING = 16_384  # even then
SECONDS = 0.4  # of learning by one model, up to which its pool is enlarged
MOST_LANGUAGES, MOST_UNITS = 256, 1_500_000  # the second of all streams together, so that they stay in the cache


def tested_models(study: Study, labels: Sequence[str] = ()) -> list[Model]:
    """The models with these labels, or all, that can take a test."""
    if found := [m for m in list(map(study.model, dict.fromkeys(labels))) or study.models if "scores" in m.offers]:
        return found
    raise InputError("it needs a model that takes the forced-choice test")


def bare(study: Study, models: Sequence[Model]) -> Study:
    """With these models, who cannot skip a trial as people cannot, and without what makes no difference to them."""
    guessing = [model.replace(unknown="guess") for model in models]
    return study.replace(title="", about="", citation="", models=guessing, **dict.fromkeys(PLANS))


def cost(study: Study, model: Model) -> float:
    """Roughly the seconds that one participant in each condition takes."""
    seconds = 0.0
    for condition in study.conditions:
        with error_context(condition.caption):
            material = model.adapted(condition.design).material(0)
        seconds += model.cost(material) / (1 if model.stochastic else 8)
    return seconds


def affordable(participants: float, most: int) -> int:
    """Rounded down to a power of two, so that a small change of a setting seldom changes who is simulated."""
    return int(np.clip(2 ** math.floor(math.log2(max(participants, 1))), SMALLEST, most))


def resized(study: Study, sizes: Sequence[int], languages: int) -> Study:
    """With that many participants of each model, and some in every version. One stream for everyone stays one."""
    fewest = 4 * max(condition.design.n_versions for condition in study.conditions)
    models = [model.replace(participants=max(size, fewest)) for model, size in zip(study.models, sizes)]
    several = isinstance(study.stream, Generated) and study.stream.languages > 1
    return study.replace(models=models, stream=study.stream.replace(languages=languages) if several else study.stream)


def enlarged(study: Study) -> Study:
    """With more participants where they are quick, and more languages, as those who share one are not independent."""
    sizes = [max(study.size(model), affordable(SECONDS / cost(study, model), LARGEST)) for model in study.models]
    sizes = [min(size, CEILING) for size in sizes]
    units = sum(len(condition.design.material(0).stream) for condition in study.conditions)
    languages = max(study.stream.n_languages, min(max(sizes) // 8, affordable(MOST_UNITS / units, MOST_LANGUAGES)))
    return resized(study, sizes, languages)


def merged(*known: Results | None) -> Results | None:
    """For a run to find participants in who have already learned."""
    usable = [results for results in known if results and set(TESTING) <= set(results.tasks)]
    return (
        replace(usable[0], cells=[cell for one in usable for cell in one.cells], tasks=tuple(TESTING))
        if usable
        else None
    )


def check_tested(results: Results) -> None:
    for cell in results.cells:
        if not cell.did(ForcedChoice) or np.isnan(cell.measures[ACCURACY.name]).any():
            with error_context(cell.condition.caption):
                raise InputError("planning needs a test for every participant; add one under Test")


def extremes(cell: Cell) -> tuple[ResponseRule, ResponseRule]:
    """Its model's rule with no lapses, and with nothing else. Any lapse rate mixes the two."""
    rule = ResponseRule.of(cell.model)
    return rule._replace(lapse=0.0), rule._replace(lapse=1.0)


def sittings(
    cell: Cell, lapses: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Blocks of participants who each take their test once for each row of lapses[time, who].

    With each come right[time, who, trial] and asked[who, trial].
    """
    for (who, attentive), (_, guessing) in zip(*map(Sitting(cell.observed).predictions, extremes(cell))):
        rows = max(200_000 // (len(lapses) * attentive.shape[1]), 1)
        for first in range(0, len(attentive), rows):
            checkpoint()
            own, guess = attentive[first : first + rows], guessing[first : first + rows]
            some = slice(who.start + first, who.start + first + len(own))
            chances = own + lapses[:, some, None] * (guess - own)
            yield some, random.random(chances.shape) < chances, ~np.isnan(own)
