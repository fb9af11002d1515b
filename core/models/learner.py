"""What a simulated participant knows. Tasks ask for it through the methods here, which are a model's `offers`."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from core.models.memory import Memory
from core.models.readout import best_path
from core.models.trees import Parse
from core.streams.material import Material
from core.streams.stream import Stream

NO_LOG = np.empty((0, 0))
BLOCKS = 200  # of trials, in a learning curve


@lru_cache(4)
def blocks_of(trials: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges of the blocks by which a learning curve is drawn, and each trial's block."""
    edges = np.append(np.arange(0, trials, -(-trials // BLOCKS)), trials)
    return edges, np.repeat(np.arange(len(edges) - 1), np.diff(edges))


class Attempts(NamedTuple):
    """The trials on which a learner tried to cut out a sentence."""

    correct: np.ndarray
    lengths: np.ndarray  # of the sentence in which each began; one more than `longest` stands for all above
    longest: int  # the most words that it can cut out

    def by_block(self) -> np.ndarray:
        """The share correct in each block of trials."""
        edges = blocks_of(len(self.correct))[0]
        return np.add.reduceat(self.correct, edges[:-1], dtype=np.float64) / np.diff(edges)


class Learner:
    """One participant. It overrides those of these methods that its model names in `offers`."""

    material: Material

    def scores(self) -> np.ndarray:
        """Each test item's score, from 0 up; or a row for each of several states, whose choices are averaged."""
        raise NotImplementedError

    def known(self, scores: np.ndarray) -> np.ndarray:
        """Which test items it has anything to go on for, given its `scores` by state."""
        return (scores != 0).any(axis=0)

    def memory(self) -> Memory:
        """The segments that it holds."""
        raise NotImplementedError

    def memory_size(self) -> int:
        """How many things it holds."""
        return len(self.memory().values)

    def segment(self, stream: Stream) -> np.ndarray:
        """Whether a word starts at each position of a stream, and at its end; true wherever `stream.opens` is.

        The stream is its material's own, or an unheard one with the same labels, from which it must learn nothing.
        Unless a learner has a rule of its own, this is the best path through its memory.
        """
        return best_path(self.memory(), stream)

    def attempts(self) -> Attempts:
        """How it fared in finding sentences while it learned."""
        raise NotImplementedError

    def parses(self) -> list[Parse]:
        """What it cuts out of fresh sentences once it has stopped learning."""
        raise NotImplementedError


class SteppedLearner(Learner, ABC):
    """A learner that can stop after any step. Its draws are addressed by step, so a copy of `state` is a bookmark."""

    model: Any
    steps: int  # at most
    state: tuple[np.ndarray, ...]

    @abstractmethod
    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        """Takes steps `first` to `last`, writing a row for each if `log` has rows. Returns the step reached."""
