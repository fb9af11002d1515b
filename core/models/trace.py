"""One participant's run, as something to step through. Views know only these types."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from core.models.learner import Learner
from core.models.trees import Tree
from core.outputs.figure import Figure
from core.outputs.table import Table
from core.streams.stream import Stream

NEAR = 120  # units either side of the focus for which a frame gives borders and marks


class Reading(NamedTuple):
    """The value of one measure at some step."""

    label: str
    value: float
    is_share: bool  # whether it runs from 0 to 1
    chance: float | None


Probe = Callable[[Learner], list[Reading]]


class Draw(NamedTuple):
    """A probability, and the random number held against it."""

    name: str
    formula: str
    chance: float
    drawn: float


class Grid(NamedTuple):
    """A small table of the numbers behind a decision."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: int = -1  # the row to emphasise


class Bar(NamedTuple):
    """One segment of a memory; it is `touched` if the step was about it."""

    label: str
    value: float
    kind: str
    touched: bool = False


class TreeDecision(NamedTuple):
    """A tree and the word that may join it. Leaves are positions in the stream."""

    tree: Tree
    word: int
    chances: Sequence[float | None]  # border, then attachment from the last word up; None where not allowed
    chosen: int
    result: Tree


@dataclass(frozen=True, eq=False)
class Frame:
    """The state after a step, and how the step was decided."""

    title: str = "Nothing heard yet"
    outcome: str = ""
    tone: Literal["good", "bad", "plain"] = "plain"
    reasons: Sequence[Draw | Grid | str] = ()
    span: tuple[int, int] = (0, 0)  # the units in focus
    borders: Sequence[int] = ()  # positions before which the learner has placed a border
    marks: Sequence[tuple[int, float]] = ()  # a number for the transition into a position
    bars: Sequence[Bar] = ()
    choice: TreeDecision | None = None


class Trace(ABC):
    """Step 0 is before the first decision. A trace keeps a cursor, so use it from one thread at a time."""

    stream: Stream
    steps: int
    landmarks: dict[str, np.ndarray]  # the steps to jump to, by what they are called
    skips = False  # whether most steps are dull, so that playback should go from one first landmark to the next
    quantity = ""  # what the bars measure; empty if the frames show trees
    hidden_borders = False  # whether the learner does not hear the pauses, and has to find them
    marked = ""  # what the marks on the stream measure
    pace = 4.0  # steps in a second at which a newcomer can follow it
    clock = "Step"  # what the timeline counts
    timeline: Figure

    def time(self, step: int) -> float:
        """Where a step lies on the timeline."""
        return step

    def step_at(self, time: float) -> int:
        return min(max(round(time), 0), self.steps)

    def check(self, step: int) -> None:
        """Kernels do not check their indexes, so a step past the end must never reach one."""
        if not 0 <= step <= self.steps:
            raise IndexError(f"step {step} of {self.steps}")

    @abstractmethod
    def frame(self, step: int) -> Frame: ...

    @abstractmethod
    def memory(self, step: int) -> Table:
        """All of memory after a step."""

    @abstractmethod
    def log(self) -> Iterator[Table]:
        """A row for each step, in blocks."""
