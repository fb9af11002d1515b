"""Models that look for words: one resumable learner serves their batches and their traces."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import model_validator

from core.models.base import Model
from core.models.learner import NO_LOG, SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.readout import best_path, longest_match
from core.models.replay import Replay
from core.models.trace import Probe, Trace
from core.settings import setting
from core.streams.design import Design
from core.streams.material import Material
from core.streams.stream import Stream
from core.wording import suggestion
from core.work import checkpoint

SLICE = 0.01  # seconds of simulation between looks at the cancel switch
OURS = "our read-out"  # marks cuts that come of a rule which the model's authors did not give


class Segmenter(Model):
    """A model whose learner hears a stream in steps."""

    offers: ClassVar[frozenset[str]] = frozenset({"scores", "memory", "memory_size", "segment"})
    slow_on_corpora: ClassVar[bool] = False  # whether it gets fewer participants there, unless a number is chosen

    exposure: float = setting(1.0, "Share heard", "The share of the stream that this model hears.", 0.001, 1)

    @model_validator(mode="before")
    @classmethod
    def _named_settings(cls, given: Any) -> Any:
        """In a study file, `variant` stands for the label and the settings of one of `variants`."""
        if not isinstance(given, Mapping) or "variant" not in given:
            return given
        name, names = str(given["variant"]), list(filter(None, cls.variants))
        if name not in names:
            raise ValueError(f"variant: there is no '{name}'. {suggestion(name, names) if names else ''}".strip())
        return {"label": name} | cls.variants[name] | {key: value for key, value in given.items() if key != "variant"}

    def cuts_by(self, held_out: bool) -> str:
        """How it comes by its cuts, in a few words for a table; of a part that was `held_out`, or of what it heard."""
        return f"best path ({OURS})"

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


class MemorySegmenter(Segmenter):
    """A model that stores segments but cuts nothing, so that the user chooses how cuts are read out of its memory."""

    readout: Literal["best_path", "longest_match"] = setting(
        "best_path",
        "Cut words by",
        "The model cuts no words, so this rule for scoring it against the true ones is ours. It affects no test.",
        names=("Best path", "Longest match"),
    )

    def cuts_by(self, held_out: bool) -> str:
        return f"{self.readout.replace('_', ' ')} ({OURS})"

    def ineffective(self, material: Material) -> dict[str, str]:
        known = material.stream.word_starts is not None
        return {} if known else {"readout": "No effect: the stream's words are not known."}

    def read_out(self, memory: Memory, stream: Stream) -> np.ndarray:
        """The cuts that the chosen rule makes."""
        return (longest_match if self.readout == "longest_match" else best_path)(memory, stream)
