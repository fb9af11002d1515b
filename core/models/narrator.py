"""How a learner's steps are shown. None of it affects what is learned."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from core.models.learner import SteppedLearner
from core.models.memory import Memory
from core.models.trace import Frame

L = TypeVar("L", bound=SteppedLearner)


class Narrator(ABC, Generic[L]):
    """Puts the rows of one learner's log into words and pictures."""

    columns: ClassVar[tuple[str, ...]]  # of the log: `start` and `length`, of the units in focus, come first
    event: ClassVar[str]  # what the steps worth jumping to are called
    quantity: ClassVar[str] = "count"  # what the bars measure
    marked: ClassVar[str] = ""  # what the marks on the stream measure
    skips: ClassVar[bool] = False  # whether most steps are dull, so that playback should go from event to event

    def __init__(self, learner: L) -> None:
        self.learner, self.model, self.material = learner, learner.model, learner.material

    @abstractmethod
    def explain(self, row: Mapping[str, Any]) -> Frame:
        """The step just taken, from its row of the log."""

    def landmarks(self) -> np.ndarray | None:
        """The steps worth jumping to, if they are known beforehand, which spares a trace from logging every step."""
        return None

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        """Which of the logged steps are worth jumping to, if there are no `landmarks`."""
        raise NotImplementedError

    def bars(self) -> Memory:
        """The segments and values that the bars show."""
        return self.learner.memory()

    def exported(self, log: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The log with its codes put into words."""
        return log
