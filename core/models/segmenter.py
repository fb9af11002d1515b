"""Models that look for words: one resumable learner serves their batches and their traces."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from core.models.base import Model
from core.models.learner import NO_LOG, SteppedLearner
from core.models.narrator import Narrator
from core.models.replay import Replay
from core.models.trace import Probe, Trace
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.work import checkpoint

SLICE = 0.01  # seconds of simulation between looks at the cancel switch


class Segmenter(Model):
    """A model whose learner hears a stream in steps."""

    offers: ClassVar[frozenset[str]] = frozenset({"scores", "memory", "memory_size"})

    exposure: float = setting(1.0, "Share heard", "The share of the stream that this model hears.", 0.001, 1)

    def adapted(self, design: Design) -> Design:
        return design if self.exposure == 1 else replace(design, share=self.exposure)

    @abstractmethod
    def start(self, material: Material, key: np.uint64) -> Narrator:
        """A participant who has heard nothing yet, in the hands of its narrator."""

    def learn(self, material: Material, key: np.uint64) -> SteppedLearner:
        return self.finish(self.start(material, key).learner)

    def finish(self, learner: SteppedLearner) -> SteppedLearner:
        """Takes a new learner through all its steps."""
        stride = self._stride(learner)
        for first in range(0, learner.steps, stride):
            checkpoint()
            last = min(first + stride, learner.steps)
            if learner.advance(first, last, NO_LOG) < last:
                break
        return learner

    def _stride(self, learner: SteppedLearner) -> int:
        return int(learner.steps * SLICE / self.cost(learner.material)) + 1

    def trace(self, material: Material, key: np.uint64, probe: Probe | None = None) -> Trace:
        narrator = self.start(material, key)
        return Replay(narrator, min(self._stride(narrator.learner), 50_000), probe or (lambda _: []))
