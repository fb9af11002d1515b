"""Models that look for words: one `Learner` serves their batches and their traces."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from core.models.base import Memory, Model, Outcome, combined
from core.models.learner import NO_LOG, Learner
from core.models.replay import Replay
from core.models.trace import Trace
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.work import checkpoint

SLICE = 0.01  # seconds of simulation between looks at the cancel switch


class Segmenter(Model):
    stochastic: ClassVar[bool] = True

    exposure: float = setting(1.0, "Share heard", "The share of the stream that this model hears.", 0.001, 1)

    def adapted(self, design: Design) -> Design:
        return design if self.exposure == 1 else replace(design, share=self.exposure)

    @abstractmethod
    def learner(self, material: Material, key: np.uint64) -> Learner:
        """A participant who has heard nothing yet."""

    def finished(self, learner: Learner, participants: int = 1) -> Learner:
        stride = self._stride(learner, participants)
        for first in range(0, learner.steps, stride):
            checkpoint()
            last = min(first + stride, learner.steps)
            if learner.advance(first, last, NO_LOG) < last:
                break
        return learner

    def _stride(self, learner: Learner, participants: int = 1) -> int:
        return int(learner.steps * SLICE / (participants * self.cost(learner.material))) + 1

    def simulate(self, material: Material, keys: np.ndarray) -> Outcome:
        if self.stochastic:
            return combined([self.finished(self.learner(material, key)).outcome() for key in keys])
        one, n = self.finished(self.learner(material, keys[0])).outcome(), len(keys)
        return Outcome(
            {name: values.repeat(n) for name, values in one.each.items()},
            {name: total * n for name, total in one.totals.items()},
            one.memory and Memory(one.memory.segments, one.memory.values * n),
        )

    def trace(self, material: Material, key: np.uint64) -> Trace:
        learner = self.learner(material, key)
        return Replay(learner, min(self._stride(learner), 50_000))
