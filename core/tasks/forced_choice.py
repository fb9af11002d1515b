"""The forced-choice test. Only the items' scores are kept, so another response rule needs no new learning."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from core.models.base import Model
from core.models.cohort import Cohort, joined
from core.streams.material import Material
from core.streams.stream import Test
from core.tasks.base import SHARE, Measure, Observations, Record, Task
from core.tasks.response_rule import ResponseRule, answer, predict
from core.work import checkpoint

ACCURACY = Measure("accuracy", "Proportion correct", SHARE, "Accuracy", "Accuracy", 1)  # the mean chance of being right
SCORE = Measure("score", "Proportion correct", SHARE)  # the share of drawn answers that are right, as people's is
GUESSED = Measure("guessed", "Share of trials with no known item", SHARE)
BLOCK = 500_000  # predictions held at once
K = TypeVar("K")


class ForcedChoice(Task):
    name = "forced_choice"
    needs = "scores"
    measures = (ACCURACY, SCORE, GUESSED)

    def applies(self, model: Model, material: Material) -> bool:
        """A designed language may lack a test where the next one has it, so each is asked."""
        return super().applies(model, material) and bool(material.test or material.lexicon)

    def record(self, cohort: Cohort) -> Record:
        return Record(dict(zip(("item_scores", "items_known"), cohort.scores())))

    def evaluate(self, observed: Observations) -> dict[str, Any]:
        if not (sitting := Sitting(observed)).tests:
            return {}
        found = np.empty((3, len(observed.keys)))
        for who, chances in sitting.predictions():
            some, known = np.empty((3, len(chances))), observed.each["items_known"][who]
            answer(chances, known, sitting.trials, sitting.taken[who], observed.keys[who], some)
            found[:, who] = some
        return {measure.name: values for measure, values in zip(self.measures, found)}

    def chance(self, observed: Observations) -> dict[str, float]:
        pairs = [glossary.test.pairs for glossary in observed.glossaries.values() if glossary.test]
        if not pairs:
            return {}
        level = 0.5
        if any(some.shape[1] > 2 for some in pairs):
            level = float(np.mean(1 / np.concatenate([(some >= 0).sum(axis=1) for some in pairs])))
        return dict.fromkeys([ACCURACY.name, SCORE.name], level)


class Sitting:
    """The tests that a cell's participants took. Their predictions for each trial are made on demand."""

    def __init__(self, observed: Observations) -> None:
        self.observed, languages = observed, sorted(observed.glossaries)
        tests = [observed.glossaries[language].test for language in languages]
        self.tests: dict[int, Test] = {at: test for at, test in enumerate(tests) if test}  # by their place in `trials`
        self.taken = np.searchsorted(languages, observed.languages)  # each participant's place there
        if len({test.pairs.shape if test else None for test in tests}) == 1 and self.tests:
            self.trials = np.array([test.pairs for test in self.tests.values()])
        else:
            self.trials = (
                joined([test.pairs[None] + 1 if test else np.zeros((1, 0, 2), np.int64) for test in tests]) - 1
            )

    def predictions(self, rule: ResponseRule | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks of participants, with their chance of being right on each trial, by the model's rule or this one."""
        scores, trials = self.observed.each["item_scores"], self.trials.shape[1]
        for first in range(0, len(scores), size := BLOCK // (scores.shape[1] * max(trials, 1)) + 1):
            checkpoint()
            who = slice(first, first + size)
            chances = np.empty((len(scores[who]), trials))
            predict(scores[who], self.trials, self.taken[who], rule or ResponseRule.of(self.observed.model), chances)
            yield who, chances

    def by_class(self, classes: np.ndarray, rule: ResponseRule | None = None) -> tuple[np.ndarray, np.ndarray]:
        """For each participant and class of trials: the sum of their chances of being right, and the number of trials.

        `classes[test, trial]` counts from 0, and is -1 for a trial in none.
        """
        width = int(classes.max(initial=0)) + 1
        sums, counts = np.zeros((2, len(self.taken), width))
        for who, chances in self.predictions(rule):
            own = classes[self.taken[who]]
            counted = (own >= 0) & ~np.isnan(chances)
            cells = (own + width * np.arange(len(own))[:, None])[counted]
            sums[who] = np.bincount(cells, chances[counted], len(own) * width).reshape(-1, width)
            counts[who] = np.bincount(cells, minlength=len(own) * width).reshape(-1, width)
        return sums, counts

    def classify(self, describe: Callable[[Test, int], K]) -> tuple[list[K], np.ndarray]:
        """The distinct descriptions of the trials, and the number of each trial's, as `by_class` takes it."""
        numbers, classes = dict[K, int](), np.full(self.trials.shape[:2], -1)
        for at, test in self.tests.items():
            checkpoint()
            trials = range(len(test.pairs))
            classes[at, : len(trials)] = [numbers.setdefault(describe(test, trial), len(numbers)) for trial in trials]
        return list(numbers), classes
