"""TRACX: an autoencoder that feeds a pair it recognises back to itself as one chunk."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy import float32

from core.errors import InputError
from core.jit import fastmath_kernel, inlined, uniform
from core.models.learner import SteppedLearner
from core.models.memory import Memory
from core.models.narrator import Narrator
from core.models.readout import peaks
from core.models.segmenter import OURS, Segmenter
from core.models.trace import NEAR, Draw, Frame, Grid
from core.settings import setting
from core.streams.material import Material
from core.streams.stream import Segments, Stream
from core.work import checkpoint

MAX_UNIT_TYPES = 2000
RECENT = 256  # positions whose last error is kept for the view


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


class Network(NamedTuple):
    """Layers are padded with idle units to a multiple of eight, which lets their loops vectorise whole."""

    A: np.ndarray  # input and bias by hidden
    B: np.ndarray  # hidden and bias by output
    x: np.ndarray
    h: np.ndarray
    y: np.ndarray
    d: np.ndarray
    g: np.ndarray


class Autoencoder(SteppedLearner):
    """A step is one pair of one pass over one sentence."""

    def __init__(self, model: Tracx, material: Material, key: np.uint64) -> None:
        stream = material.stream
        if (V := len(stream.labels)) > MAX_UNIT_TYPES:
            raise InputError(f"TRACX takes at most {MAX_UNIT_TYPES:,} different units, and this stream has {V:,}")
        self.model, self.material, self.key = model, material, key
        self.steps = (len(stream) - len(stream.sentence_starts)) * model.passes
        hidden, outputs = -(-V // 8) * 8, -(-2 * V // 8) * 8
        A, B = np.zeros((2 * V + 1, hidden), float32), np.zeros((V + 1, outputs), float32)
        random = np.random.default_rng(key)
        A[:, :V], B[:, : 2 * V] = random.uniform(-0.5, 0.5, (2 * V + 1, V)), random.uniform(-0.5, 0.5, (V + 1, 2 * V))
        self.net = Network(A, B, *(np.zeros(n, float32) for n in (outputs, hidden, outputs, outputs, hidden)))
        self.place = np.zeros(4, np.int64)  # sentence, pass, position, start of the chunk
        self.errors = np.full(RECENT, np.inf)
        self.state = (A, B, self.net.h, self.place, self.errors)

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, stream = self.model, self.material.stream
        rates = (model.learning_rate, model.criterion, model.reinforcement, model.offset, model.passes)
        _train(stream.units, stream.bounds, *rates, self.key, self.net, self.place, self.errors, first, last, log)
        return last

    def recognition(self, items: Segments) -> np.ndarray:
        errors = np.full(len(items), np.inf)
        _test(items.units, items.starts, items.lengths, self.net._replace(h=self.net.h.copy()), errors)
        return 1 / np.maximum(errors, 1e-9)

    def segment(self, stream: Stream) -> np.ndarray:
        net, errors = self.net._replace(h=self.net.h.copy()), np.zeros(len(stream))
        for first in range(1, len(stream), stride := 20_000_000 // net.A.size + 1):
            checkpoint()
            _read(
                stream.units, stream.opens, self.model.criterion, net, errors, first, min(first + stride, len(stream))
            )
        return peaks(errors, stream)

    def scores(self) -> np.ndarray:
        return self.recognition(self.material.items)


class NetworkNarrator(Narrator[Autoencoder]):
    columns = ("start", "length", "pass", "left_is_chunk", "error_before", "draw", "learned", "error")
    event = "recognised pair"
    quantity = "1 / error"
    marked = "recognition error"

    def bars(self) -> Memory:
        """The network holds no list, so it is probed: with the test items, or else with pairs from the stream."""
        probes = self.material.items
        if not len(probes):
            starts = np.flatnonzero(~self.material.stream.opens[1:200])
            probes = Segments(self.material.stream.units, starts, np.full(len(starts), 2)).distinct()[0]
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


@inlined
def _tanh(x: float32) -> float32:
    """Lambert's continued fraction for tanh(x / 2), doubled. Within 1e-6 of libm's, which does not vectorise."""
    z = min(max(x, float32(-9)), float32(9)) * float32(0.5)
    q = z * z
    above = z * (float32(135135) + q * (float32(17325) + q * (float32(378) + q)))
    below = float32(135135) + q * (float32(62370) + q * (float32(3150) + q * float32(28)))
    return float32(2) * above * below / (above * above + below * below)


@fastmath_kernel
def _layer(inputs: np.ndarray, weights: np.ndarray, outputs: np.ndarray) -> None:
    """outputs = tanh([inputs, -1] weights)"""
    bias = len(weights) - 1
    for j in range(len(outputs)):
        outputs[j] = -weights[bias, j]
    for i in range(0, bias - 1, 2):
        a, b = inputs[i], inputs[i + 1]
        for j in range(len(outputs)):
            outputs[j] += a * weights[i, j] + b * weights[i + 1, j]
    last = inputs[bias - 1] * float32(bias % 2)
    for j in range(len(outputs)):
        outputs[j] = _tanh(outputs[j] + last * weights[bias - 1, j])


@fastmath_kernel
def _present(net: Network, left: int, right: int) -> None:
    """A unit is +1 at its own index and -1 elsewhere. A left unit of -1 stands for the hidden layer."""
    V = len(net.B) - 1
    for i in range(V):
        net.x[i] = net.h[i] if left < 0 else float32(2 * (i == left) - 1)
        net.x[V + i] = float32(2 * (i == right) - 1)


@fastmath_kernel
def _forward(net: Network) -> float:
    _layer(net.x, net.A, net.h)
    _layer(net.h, net.B, net.y)
    error = float32(0)
    for j in range(len(net.y)):
        error = max(error, abs(net.y[j] - net.x[j]))
    return float(error)


@fastmath_kernel
def _learn(net: Network, rate: float32, slope: float32) -> None:
    A, B, x, h, y, d, g = net
    for j in range(len(d)):
        d[j] = (y[j] - x[j]) * (slope - y[j] * y[j])
        B[len(B) - 1, j] += rate * d[j]
    for i in range(len(B) - 1):
        change, back = rate * h[i], float32(0)
        for j in range(len(d)):
            B[i, j] -= change * d[j]
            back += B[i, j] * d[j]
        g[i] = back * (slope - h[i] * h[i])
    for i in range(len(A)):
        change = rate * x[i] if i < len(A) - 1 else -rate
        for j in range(len(g)):
            A[i, j] -= change * g[j]


@fastmath_kernel
def _train(
    units: np.ndarray,
    bounds: np.ndarray,
    rate: float,
    criterion: float,
    reinforcement: float,
    offset: float,
    passes: int,
    key: np.uint64,
    net: Network,
    place: np.ndarray,
    errors: np.ndarray,
    first: int,
    last: int,
    log: np.ndarray,
) -> None:
    sentence, done, at, start = place[0], place[1], place[2], place[3]
    for step in range(first, last):
        while at + 1 >= bounds[sentence + 1]:
            done += 1
            if done == passes:
                sentence, done = sentence + 1, 0
            at = start = bounds[sentence]
        chunk, draw = start < at, uniform(key, step)
        _present(net, -1 if chunk else units[at], units[at + 1])
        error = before = _forward(net)
        learned = not chunk or draw < reinforcement
        if learned:
            _learn(net, float32(rate), float32(1 + offset))
            error = _forward(net)
        at += 1
        errors[at % len(errors)] = error
        if len(log):
            row = log[step - first]
            row[0], row[1], row[2], row[3] = start, at + 1 - start, done + 1, chunk
            row[4], row[5], row[6], row[7] = before, draw, learned, error
        if error >= criterion:
            start = at
    place[0], place[1], place[2], place[3] = sentence, done, at, start


@fastmath_kernel
def _test(units: np.ndarray, starts: np.ndarray, lengths: np.ndarray, net: Network, errors: np.ndarray) -> None:
    for item in range(len(starts)):
        for at in range(starts[item], starts[item] + lengths[item] - 1):
            _present(net, units[at] if at == starts[item] else -1, units[at + 1])
            errors[item] = _forward(net)


@fastmath_kernel
def _read(
    units: np.ndarray, opens: np.ndarray, criterion: float, net: Network, errors: np.ndarray, first: int, last: int
) -> None:
    """The error at each gap, going through the sentences as in training but learning nothing."""
    for at in range(first, last):
        if not opens[at]:
            chunk = not opens[at - 1] and errors[at - 1] < criterion
            _present(net, -1 if chunk else units[at - 1], units[at])
            errors[at] = _forward(net)
