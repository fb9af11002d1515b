"""The simple recurrent network: TRACX's network, taught to predict the next unit."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from core.models.learner import NO_LOG, SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.network import RECENT, Momentum, Network, probe_srn, probes_of, train_srn, unit_types
from core.models.readout import peaks
from core.models.segmenter import OURS, Segmenter
from core.models.trace import NEAR, Frame, Grid
from core.settings import setting
from core.streams.material import Material
from core.streams.stream import Segments, Stream
from core.work import checkpoint

FORESEEN = 1.0  # below this error, every output has the right sign


class SimpleRecurrent(Segmenter):
    title: ClassVar[str] = "Recurrent network"
    summary: ClassVar[str] = (
        "A small network learns to predict the next unit, from the present one and its own last state. In the test it"
        " is given an item's first unit and runs on by itself; an item whose end it foresees tends to win."
    )
    citation: ClassVar[str] = (
        "Elman's simple recurrent network, as run by French, Addyman & Mareschal (2011). TRACX: A recognition-based "
        "connectionist framework for sequence segmentation and chunk extraction. Psychological Review, 118, 614–636."
    )
    offers: ClassVar[frozenset[str]] = frozenset({"scores", "segment"})

    name: Literal["srn"] = "srn"
    learning_rate: float = setting(
        0.01, "Learning rate", "The size of each change of the weights.", 0, 1, slider=(0.0001, 0.1), log=True
    )
    momentum: float = setting(
        0.9, "Momentum", "The share of each change that is repeated at the next step.", 0, 0.99, slider=(0, 0.95)
    )
    offset: float = setting(0.1, "Derivative offset", "Keeps saturated units learning.", 0, 1, slider=(0, 0.5))
    clear_at_pauses: bool = setting(
        True, "Clear at pauses", "A pause clears the context, and nothing is predicted across it."
    )

    def cuts_by(self, held_out: bool) -> str:
        return f"peaks of error ({OURS})"

    def cost(self, material: Material) -> float:
        return 1e-4 + len(material.stream) * (4e-7 + 2e-9 * len(material.stream.labels) ** 2)

    def start(self, material: Material, key: np.uint64) -> Narrator:
        return PredictionNarrator(Predictor(self, material, key))


class Predictor(SteppedLearner):
    """A step is one unit of the stream, which is predicted and then heard."""

    def __init__(self, model: SimpleRecurrent, material: Material, key: np.uint64) -> None:
        self.model, self.material, self.steps = model, material, len(material.stream)
        self.net = net = Network.random(unit_types(material, "The recurrent network"), 1, key)
        self.momentum = Momentum(net.A.copy(), net.B.copy(), np.float32(model.momentum))
        self.afresh = material.stream.opens[: self.steps] & model.clear_at_pauses
        self.afresh[0] = True
        self.target, self.errors = np.zeros_like(net.y), np.zeros(RECENT)
        self.state = (net.A, net.B, net.h, self.momentum.A, self.momentum.B, self.errors)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        heard, rates = (self.material.stream.units, self.afresh), (self.model.learning_rate, self.model.offset)
        train_srn(*heard, *rates, self.net, self.momentum, self.target, self.errors, first, last, log)
        return last

    def foresight(self, items: Segments) -> np.ndarray:
        """One over the error on each item's last unit; 0 for an item of one unit."""
        errors, net = np.full(len(items), np.inf), self.net._replace(h=self.net.h.copy(), y=self.net.y.copy())
        probe_srn(items.units, items.starts, items.lengths, net, self.target, errors)
        return 1 / np.maximum(errors, 1e-9)

    def segment(self, stream: Stream) -> np.ndarray:
        """At the peaks of its error in one more pass, with a learning rate of 0."""
        net, errors = self.net._replace(h=self.net.h.copy()), np.zeros(len(stream))
        still = Momentum(np.zeros_like(net.A), np.zeros_like(net.B), np.float32(0))
        afresh = stream.opens[:-1] & self.model.clear_at_pauses
        afresh[0] = True
        for first in range(0, len(stream), stride := 10_000_000 // net.A.size + 1):
            checkpoint()
            last = min(first + stride, len(stream))
            train_srn(stream.units, afresh, 0.0, 0.0, net, still, self.target, errors, first, last, NO_LOG)
        return peaks(errors, stream)

    def scores(self) -> np.ndarray:
        return self.foresight(self.material.items)


class PredictionNarrator(Narrator[Predictor]):
    columns = ("start", "length", "error")
    event = "foreseen unit"
    quantity = "1 / error"
    marked = "prediction error"

    def bars(self) -> Memory:
        probes = probes_of(self.material)
        return Memory(probes, self.learner.foresight(probes))

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        return (log["length"] == 2) & (log["error"] < FORESEEN)

    def explain(self, row: Mapping[str, Any]) -> Frame:
        learner, stream, at = self.learner, self.material.stream, row["start"] + row["length"] - 1
        near = [place for place in range(max(at - NEAR, 0), at + 1) if not learner.afresh[place]]
        marks = [(place, float(learner.errors[place % RECENT])) for place in near]
        title = f"Next unit “{stream.text(at, at + 1)}”"
        if learner.afresh[at]:
            return Frame(
                title, "A fresh start", reasons=["Nothing predicts it, and the context is empty."], marks=marks
            )
        outputs, heard = learner.net.y[: len(stream.labels)], int(stream.units[at])
        shown = list(dict.fromkeys([*np.argsort(-outputs, kind="stable")[:3].tolist(), heard]))
        rows = [
            (stream.labels[unit], f"{outputs[unit]:+.2f}".replace("-", "−"), "+1" if unit == heard else "−1")
            for unit in shown
        ]
        foreseen = row["error"] < FORESEEN
        return Frame(
            title,
            f"{'Foreseen' if foreseen else 'Not foreseen'}: the largest error is {row['error']:.2f}",
            "good" if foreseen else "plain",
            [
                f"After “{stream.text(at - 1, at)}” it expected these most. The weights then move towards the targets.",
                Grid(("Unit", "Output", "Target"), rows, shown.index(heard)),
            ],
            marks=marks,
        )

    def exported(self, log: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """A unit that nothing predicted has no error."""
        return {"error": np.where(log["error"] > 0, log["error"], np.nan)}
