"""TRACX: an autoencoder that feeds a pair it recognises back to itself as one chunk."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from core.models.learner import NO_LOG, SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.network import RECENT, Network, probe_tracx, probes_of, train_tracx, unit_types
from core.models.readout import peaks
from core.models.segmenter import OURS, Segmenter
from core.models.trace import NEAR, Draw, Frame, Grid
from core.settings import setting
from core.streams.material import Material
from core.streams.stream import Segments, Stream
from core.work import checkpoint


class Tracx(Segmenter):
    title: ClassVar[str] = "TRACX"
    summary: ClassVar[str] = (
        "A small network learns to reproduce pairs of units. A pair that it reproduces well is recognised, and is fed"
        " back as one chunk. In the test, the item with the smaller error tends to win."
    )
    citation: ClassVar[str] = (
        "French, Addyman & Mareschal (2011). TRACX: A recognition-based connectionist framework for sequence "
        "segmentation and chunk extraction. Psychological Review, 118, 614–636."
    )
    offers: ClassVar[frozenset[str]] = frozenset({"scores", "segment"})
    variants: ClassVar[dict[str, dict[str, Any]]] = {"": {}, "TRACX for corpora": {"learning_rate": 0.005}}

    name: Literal["tracx"] = "tracx"
    learning_rate: float = setting(
        0.04, "Learning rate", "The size of each change of the weights.", 0, 1, slider=(0.001, 0.5), log=True
    )
    criterion: float = setting(0.4, "Criterion", "A pair with less error than this is recognised as a chunk.", 0, 2)
    reinforcement: float = setting(
        0.25, "Reinforcement", "The chance of learning when the left input is a chunk.", 0, 1
    )
    offset: float = setting(0.1, "Derivative offset", "Keeps saturated units learning.", 0, 1)
    passes: int = setting(6, "Passes", "How often each sentence is gone through.", 1, 100, slider=(1, 12))

    def cuts_by(self, held_out: bool) -> str:
        return f"peaks of error ({OURS})"

    def cost(self, material: Material) -> float:
        return 1e-4 + self.passes * len(material.stream) * (5e-7 + 2e-9 * len(material.stream.labels) ** 2)

    def start(self, material: Material, key: np.uint64) -> Narrator:
        return NetworkNarrator(Autoencoder(self, material, key))


class Autoencoder(SteppedLearner):
    """A step is one pair of one pass over one sentence."""

    def __init__(self, model: Tracx, material: Material, key: np.uint64) -> None:
        stream = material.stream
        self.model, self.material, self.key = model, material, key
        self.steps = (len(stream) - len(stream.sentence_starts)) * model.passes
        self.net = Network.random(unit_types(material, model.title), 2, key)
        self.place = np.zeros(4, np.int64)  # sentence, pass, position, start of the chunk
        self.errors = np.full(RECENT, np.inf)
        self.state = (self.net.A, self.net.B, self.net.h, self.place, self.errors)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, stream = self.model, self.material.stream
        rates = (model.learning_rate, model.criterion, model.reinforcement, model.offset, model.passes)
        train_tracx(stream.units, stream.bounds, *rates, self.key, self.net, self.place, self.errors, first, last, log)
        return last

    def recognition(self, items: Segments) -> np.ndarray:
        errors = np.full(len(items), np.inf)
        probe_tracx(items.units, items.starts, items.lengths, self.net._replace(h=self.net.h.copy()), errors)
        return 1 / np.maximum(errors, 1e-9)

    def segment(self, stream: Stream) -> np.ndarray:
        """At the peaks of its error in one more pass, with a learning rate of 0."""
        net, errors, place = self.net._replace(h=self.net.h.copy()), np.zeros(len(stream)), np.zeros(4, np.int64)
        frozen, gaps = (
            (0.0, self.model.criterion, 0.0, 0.0, 1, self.key, net),
            len(stream) - len(stream.sentence_starts),
        )
        for first in range(0, gaps, stride := 10_000_000 // net.A.size + 1):
            checkpoint()
            train_tracx(stream.units, stream.bounds, *frozen, place, errors, first, min(first + stride, gaps), NO_LOG)
        return peaks(errors, stream)

    def scores(self) -> np.ndarray:
        return self.recognition(self.material.items)


class NetworkNarrator(Narrator[Autoencoder]):
    columns = ("start", "length", "pass", "left_is_chunk", "error_before", "draw", "learned", "error")
    event = "recognised pair"
    quantity = "1 / error"
    marked = "recognition error"

    def bars(self) -> Memory:
        probes = probes_of(self.material)
        return Memory(probes, self.learner.recognition(probes))

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        return log["error"] < self.model.criterion

    def explain(self, row: Mapping[str, Any]) -> Frame:
        stream, model, right = self.material.stream, self.model, row["start"] + row["length"] - 1
        near = [at for at in range(max(right - NEAR, 0), right + 1) if not stream.opens[at]]
        left = f"the {'chunk' if row['left_is_chunk'] else 'unit'} “{stream.text(max(row['start'], right - 8), right)}”"
        rows = [("Before learning", f"{row['error_before']:.3f}"), ("After learning", f"{row['error']:.3f}")]
        reasons: list[Draw | Grid | str] = [f"Pass {row['pass']} of {model.passes}. The left input is {left}."]
        if row["left_is_chunk"]:
            reasons.append(Draw("Learn?", "p = reinforcement probability", model.reinforcement, row["draw"]))
        reasons.append(Grid(("Largest |output − input|", "Error"), rows[: 1 + row["learned"]], row["learned"]))
        recognised = row["error"] < model.criterion
        return Frame(
            f"Next unit “{stream.text(right, right + 1)}”",
            f"Recognised: error below {model.criterion:g}" if recognised else "Not recognised: start afresh",
            "good" if recognised else "plain",
            reasons,
            marks=[(at, float(self.learner.errors[at % RECENT])) for at in near],
        )
