"""A task turns what participants know into responses, and those into measures."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from core.models.base import Model
from core.models.cohort import Cohort
from core.streams.material import Glossary, Material

SHARE = (0.0, 1.0)


@dataclass(frozen=True)
class Measure:
    """A number that reports, fits and sweeps can work on. Its `name` is its column in the tables."""

    name: str
    label: str
    limits: tuple[float, float] = (0.0, math.inf)
    headline: str = ""  # its name in the title of a figure by condition, if it has one
    over_time: str = ""  # its label on the timeline of a watched participant, if it is shown there
    better: int = 0  # 1 if a fit can aim to raise it, -1 to lower it


@dataclass(frozen=True, eq=False)
class Record:
    """What a task keeps of a batch once its learners have gone. Names must differ from those of other tasks."""

    each: dict[str, np.ndarray] = field(default_factory=dict)  # a row for each participant
    totals: dict[Hashable, Any] = field(default_factory=dict)  # added up, with +, over the batches


@dataclass(frozen=True, eq=False)
class Observations:
    """All that the tasks recorded of the participants of one model in one condition, language by language."""

    model: Model
    keys: np.ndarray  # each participant's random key,
    languages: np.ndarray  # and language
    glossaries: Mapping[int, Glossary]  # by language
    each: Mapping[str, np.ndarray]
    totals: Mapping[Hashable, Any]


class Task(ABC):
    """Something that participants are asked to do. It knows nothing of how they learn."""

    name: ClassVar[str]
    needs: ClassVar[str]  # the method of Learner that a model must offer
    measures: ClassVar[tuple[Measure, ...]] = ()

    def applies(self, model: Model, material: Material) -> bool:
        """Whether this model can do it on this material."""
        return self.needs in model.offers

    def costly(self, model: Model, material: Material) -> bool:
        """Whether it takes long beside the model's learning and is not the main result. Then a sample does it, last."""
        return False

    @abstractmethod
    def record(self, cohort: Cohort) -> Record:
        """Questions a batch, where that is run. It must not depend on the model's response rule."""

    def evaluate(self, observed: Observations) -> dict[str, Any]:
        """Each measure: an array with a value for each participant, or one number for them all."""
        return {measure.name: observed.each[measure.name] for measure in self.measures}

    def chance(self, observed: Observations) -> dict[str, float]:
        """What guessing would score, for the measures where that means something."""
        return {}
