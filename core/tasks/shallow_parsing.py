"""Shallow parsing: the cuts that a learner made inside utterances, against the lowest noun phrases."""

from typing import Any, Protocol, cast

import numpy as np

from core.models.base import Model
from core.models.cohort import Cohort
from core.streams.annotation import Brackets, true_trees
from core.streams.material import Material
from core.tasks.base import SHARE, Measure, Observations, Record, Task
from core.tasks.parsing import ratio

SHALLOW_F = Measure("shallow_f", "Shallow parsing F", SHARE, "Shallow parsing", better=1)


class Chunking(Protocol):
    material: Material

    def chunks(self) -> Brackets:
        """The flat chunks into which it cut its material's stream."""


def _joined(material: Material) -> np.ndarray:
    """Whether each word goes on a noun phrase that has no other within it. Everywhere else there is a true cut."""
    trees, size = true_trees(material), len(material.stream) + 1
    if not trees:
        return np.zeros(size - 1, np.bool_)
    stops, starts = np.divmod(np.unique(trees.noun_phrases.stops * size + size - 1 - trees.noun_phrases.starts), size)
    starts = size - 1 - starts  # by their ends, and the inner first: so one that holds another comes right after one
    lowest = np.append(-1, starts)[:-1] < starts
    return (
        np.cumsum(np.bincount(starts[lowest] + 1, minlength=size) - np.bincount(stops[lowest], minlength=size))[:-1] > 0
    )


def _tally(learner: Chunking) -> np.ndarray:
    """Inside utterances: the places, the true cuts, the learner's cuts, and those of them that are true."""
    inside = ~learner.material.stream.opens[:-1]
    true, cuts = inside & ~_joined(learner.material), learner.chunks().starts
    return np.array([inside.sum(), true.sum(), inside[cuts].sum(), true[cuts].sum()])


def shallow_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """From a row of counts for each participant. Accuracy is precision, and completeness is recall."""
    places, true, made, right = counts.T
    own = {"f": ratio(2 * right, true + made), "accuracy": ratio(right, made), "completeness": ratio(right, true)}
    return own | {"cut_everywhere": ratio(2 * true, true + places)}


class ShallowParsing(Task):
    name = "shallow_parsing"
    needs = "chunks"
    measures = (SHALLOW_F,)

    def applies(self, model: Model, material: Material) -> bool:
        return super().applies(model, material) and bool(_joined(material).any())

    def record(self, cohort: Cohort) -> Record:
        return Record({"shallow_cuts": cohort.each(lambda learner: _tally(cast(Chunking, learner)))})

    def evaluate(self, observed: Observations) -> dict[str, Any]:
        return {SHALLOW_F.name: shallow_scores(observed.each["shallow_cuts"])["f"]}
