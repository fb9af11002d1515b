"""Categories: how a learner's grouping of the words compares with their true classes."""

import math
from typing import Any, Protocol, cast

import numpy as np

from core.models.base import Model
from core.models.cohort import Cohort
from core.streams.annotation import true_classes
from core.streams.material import Material
from core.tasks.base import SHARE, Measure, Observations, Record, Task

PURITY = Measure("purity", "Purity", SHARE, better=1)
COLLOCATION = Measure("collocation", "Collocation", SHARE, better=1)
CATEGORIES = Measure("categories", "Categories")
COLUMNS = (PURITY.name, COLLOCATION.name, CATEGORIES.name, "words", "largest_share")
BASELINES = ("purity_of_one_category", "collocation_of_single_words")


class Sorter(Protocol):
    material: Material

    def categories(self) -> np.ndarray:
        """A number for each word of its material, the same for those of one category."""


def purity(groups: np.ndarray, classes: np.ndarray) -> float:
    """The share of words that are of their group's commonest class. With the two swapped, this is collocation."""
    width = int(classes.max()) + 1
    pairs, counts = np.unique(groups.astype(np.int64) * width + classes, return_counts=True)
    return float(np.maximum.reduceat(counts, np.flatnonzero(np.diff(pairs // width, prepend=-1))).sum() / len(groups))


def _tally(learner: Sorter) -> np.ndarray:
    """The values of COLUMNS, and then of BASELINES."""
    groups, classes = learner.categories(), true_classes(learner.material)
    sizes, words = np.bincount(groups), len(groups)
    shape = (np.count_nonzero(sizes), words, sizes.max() / words)
    if classes is None:
        return np.array([math.nan, math.nan, *shape, math.nan, math.nan])
    true = np.bincount(classes)
    baselines = (true.max() / words, np.count_nonzero(true) / words)
    return np.array([purity(groups, classes), purity(classes, groups), *shape, *baselines])


class Categorising(Task):
    name = "categorising"
    needs = "categories"
    measures = (PURITY, COLLOCATION, CATEGORIES)

    def applies(self, model: Model, material: Material) -> bool:
        """A model may have a setting that switches its categories off."""
        return super().applies(model, material) and getattr(model, "forms_categories", True)

    def record(self, cohort: Cohort) -> Record:
        return Record({"category_scores": cohort.each(lambda learner: _tally(cast(Sorter, learner)))})

    def evaluate(self, observed: Observations) -> dict[str, Any]:
        return dict(zip((measure.name for measure in self.measures), observed.each["category_scores"].T))
