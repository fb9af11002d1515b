"""Production: putting the chunks of a child's utterance back in order, beside a shuffled bag."""

import math
from collections.abc import Iterator
from typing import Any, Protocol, cast

import numpy as np

from core.models.cohort import Cohort
from core.models.production import Produced
from core.tasks.base import SHARE, Measure, Observations, Record, Task

PRODUCED = Measure("produced", "Share of utterances produced", SHARE, "Production", better=1)


class Producer(Protocol):
    def productions(self) -> Iterator[Produced]:
        """Its attempts, each made before it learned from the utterance."""


def _tally(learner: Producer) -> np.ndarray:
    """The number of utterances, and the mean chance of producing one: by the learner, and by shuffling."""
    chances = [(one.chance, one.shuffled) for one in learner.productions()]
    return np.array([len(chances), *(np.mean(chances, axis=0) if chances else (math.nan, math.nan))])


class Production(Task):
    name = "production"
    needs = "productions"
    measures = (PRODUCED,)

    def record(self, cohort: Cohort) -> Record:
        return Record({"productions": cohort.each(lambda learner: _tally(cast(Producer, learner)))})

    def evaluate(self, observed: Observations) -> dict[str, Any]:
        tried, produced, _ = observed.each["productions"].T
        return {PRODUCED.name: produced} if tried.any() else {}

    def chance(self, observed: Observations) -> dict[str, float]:
        return {PRODUCED.name: float(np.nanmean(observed.each["productions"][:, 2]))}
