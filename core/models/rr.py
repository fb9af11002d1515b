"""Retention & Recognition."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy import float32, int32, uint32, uint64

from core.jit import bits, inlined, kernel, short_kernel
from core.models.base import Memory, Outcome, combined
from core.models.choice import choose
from core.models.learner import NO_LOG, Learner
from core.models.segmenter import Segmenter
from core.models.trace import Draw, Frame
from core.outputs.table import column
from core.settings import setting
from core.streams.index import Index
from core.streams.material import Material
from core.work import checkpoint

OUTCOMES = ("ignored", "recognised", "retained", "recognised late")
ABREAST = 64  # participants who hear a stream together, so that the loop over them vectorises
AT_ONCE = 10  # groups in one call of the kernel, which is compiled for this number
CERTAIN = 2.0**47  # the second draw has 47 bits
FULL = float32(1e-30)  # D^|M| stops here, far below any draw, because smaller numbers slow the processor
CELLS = 16_000_000  # at most this many segment types times participants at once


class RetentionRecognition(Segmenter):
    title: ClassVar[str] = "Retention & Recognition"
    summary: ClassVar[str] = (
        "R&R considers every run of a few units. It recognises one more often the more it has counted it, and less "
        "often the fuller its memory is. Otherwise it may retain it, most likely if it is short and follows a pause. "
        "Either adds 1 to its count. In the test, the item with the higher count tends to win."
    )
    citation: ClassVar[str] = (
        "Alhama & Zuidema (2017). Segmentation as Retention and Recognition: the R&R model. CogSci."
    )
    batch_size: ClassVar[int] = 16

    name: Literal["rr"] = "rr"
    A: float = setting(
        0.008, "Retention", "Higher values retain more segments, and longer ones.", 0, 1, symbol="A",
        slider=(0.0001, 1), log=True,
    )  # fmt: skip
    B: float = setting(
        0.923, "Recognition", "Lower values make a few encounters enough to recognise.", 0, 1, symbol="B"
    )
    D: float = setting(0.866, "Interference", "Lower values make a full memory hinder recognition.", 0, 1, symbol="D")
    mu_wp: float = setting(
        0.234, "After a pause", "Lower values favour segments that follow a pause.", 0, 100, symbol="μwp", slider=(0, 2)
    )
    mu_np: float = setting(
        1.0, "Elsewhere", "The same exponent for every other segment.", 0, 100, symbol="μnp", slider=(0, 2)
    )
    C: float = setting(0.5, "No-pause factor", "The switch rule's penalty when no pause precedes.", 0, 1, symbol="C")
    l_max: int = setting(4, "Longest segment", "Candidates have up to this many units.", 1, 24, slider=(1, 10))
    span_pauses: bool = setting(True, "Span pauses", "Whether a candidate may run across a pause.")
    retention: Literal["exponent", "switch"] = setting(
        "exponent", "Retention rule", "How a pause aids retention.", names=("Exponent (2017)", "Switch (2016)")
    )

    def unused(self) -> dict[str, str]:
        if self.retention == "switch":
            return dict.fromkeys(["mu_wp", "mu_np"], "only the exponent rule has it")
        return {"C": "only the switch rule has it"}

    def ineffective(self, material: Material) -> dict[str, str]:
        if len(material.stream.sentence_starts) > 1:
            return {}
        return {
            "mu_wp": "With no pause, it affects only the start of the stream.",
            "span_pauses": "No effect: the stream has no pause.",
        }

    @cached_property
    def retention_chances(self) -> np.ndarray:
        """p2 by length, first for a segment that does not follow a pause and then for one that does."""
        lengths = range(1, self.l_max + 1)
        if self.retention == "switch":
            return np.array([self.A**length * factor for factor in (self.C, 1) for length in lengths])
        return np.array([self.A ** (length * mu) for mu in (self.mu_np, self.mu_wp) for length in lengths])

    @cached_property
    def thresholds(self) -> np.ndarray:
        return (self.retention_chances * CERTAIN).astype(uint64)

    def cost(self, material: Material) -> float:
        return 1.2e-9 * self.l_max * len(material.stream)

    def learner(self, material: Material, key: np.uint64) -> Learner:
        return Listeners(self, material, np.array([key], uint64))

    def simulate(self, material: Material, keys: np.ndarray) -> Outcome:
        width = max(1, min(ABREAST, CELLS // len(material.index(self.l_max, self.span_pauses).types)))
        groups = (keys[first : first + width] for first in range(0, len(keys), width))
        return combined([self.finished(Listeners(self, material, some), len(some)).outcome() for some in groups])

    def simulate_each(self, groups: list[tuple[Material, np.ndarray]]) -> list[Outcome]:
        """Small groups go to the kernel a few at once: alone, each would take less time than two threads need to pass
        the interpreter's lock between them."""
        if any(len(keys) > ABREAST or self.cost(material) > 1e-4 for material, keys in groups):
            return super().simulate_each(groups)
        outcomes = []
        for first in range(0, len(groups), AT_ONCE):
            checkpoint()
            some = [Listeners(self, *group) for group in groups[first : first + AT_ONCE]]
            calls = [listeners.arguments(0, listeners.steps, NO_LOG) for listeners in some]
            _listen_each(tuple(calls + calls[:1] * (AT_ONCE - len(calls))), len(calls))
            outcomes += [listeners.outcome() for listeners in some]
        return outcomes


def _situations(index: Index, opens: np.ndarray, l_max: int) -> np.ndarray:
    """Each candidate's place in the table of retention chances."""
    after_pause = np.repeat(opens[:-1], np.diff(index.offsets)).view(np.uint8)
    return (index.types.lengths - 1).astype(np.uint8)[index.runs] + after_pause * np.uint8(l_max)


class Listeners(Learner):
    """Participants abreast. A trace has just one."""

    columns = ("start", "length", "after_pause", "count", "memory_size", "p1", "draw1", "p2", "draw2", "outcome")
    event = "change of memory"
    skips = True
    blank = 0.5

    def __init__(self, model: RetentionRecognition, material: Material, keys: np.ndarray) -> None:
        self.model, self.material, self.watched = model, material, len(keys)
        self.index = index = material.index(model.l_max, model.span_pauses)
        self.situations = material.derived(
            "rr", (model.l_max, model.span_pauses), lambda: _situations(index, material.stream.opens, model.l_max)
        )
        width = len(keys) if len(keys) < 3 else -(-len(keys) // 8) * 8  # idle lanes are cheaper than scalar ones
        self.keys = np.zeros((2, width), uint32)
        self.keys[:, : len(keys)] = keys.view(uint32).reshape(-1, 2).T
        shape = (len(index.types) + 1, width)  # the last row stays empty, for test items that the stream lacks
        self.counts = np.zeros(shape, int32)
        self.state = (self.counts, np.zeros(shape, float32), np.ones(width, float32))
        self.steps = len(index.runs)

    def arguments(self, first: int, last: int, log: np.ndarray) -> tuple:
        model = self.model
        return (
            self.index.runs,
            self.situations,
            model.thresholds,
            model.B,
            model.D,
            self.keys,
            *self.state,
            first,
            last,
            log,
        )

    def advance(self, first: int, last: int, log: np.ndarray) -> int:
        model, size = self.model, np.count_nonzero(self.counts) if len(log) else 0
        _listen(*self.arguments(first, last, log))
        if len(log):
            situations, new = self.situations[first:last], log[:, 9] == OUTCOMES.index("retained")
            log[:, 0] = np.searchsorted(self.index.offsets, np.arange(first, last), side="right") - 1
            log[:, 1], log[:, 2] = situations % model.l_max + 1, situations >= model.l_max
            log[:, 4], log[:, 7] = size + np.cumsum(new) - new, model.retention_chances[situations]
            log[:, 5] = (1 - model.B ** log[:, 3]) * model.D ** log[:, 4]
        return last

    def scores(self) -> np.ndarray:
        return self.counts[self.index.items, : self.watched].T.astype(np.float64, order="C")

    def memory(self) -> Memory:
        return self._tally()[0]

    def _tally(self) -> tuple[Memory, np.ndarray]:
        totals, sizes = np.zeros(len(self.counts), np.int64), np.zeros(self.watched, np.int64)
        _sum_up(self.counts, totals, sizes)
        held = totals.nonzero()[0]
        return Memory(self.index.types.take(held), totals[held]), sizes

    def outcome(self) -> Outcome:
        (memory, sizes), tested = self._tally(), Outcome({})
        if self.material.test:
            scores = self.scores()
            tested = choose(scores.reshape(self.watched, 1, -1), scores > 0, self.material.test, self.blank)
        return Outcome(tested.each | {"memory_size": sizes}, tested.totals, memory)

    def eventful(self, log: Mapping[str, np.ndarray]) -> np.ndarray:
        return log["outcome"] > 0

    def named(self, log: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return log | {"outcome": column(OUTCOMES)[log["outcome"].astype(int)]}

    def explain(self, row: Mapping[str, Any]) -> Frame:
        model, length, count, outcome = self.model, row["length"], row["count"], OUTCOMES[row["outcome"]]
        p1 = f"p1 = (1 − B^count) × D^|M| = (1 − {model.B:g}^{count}) × {model.D:g}^{row['memory_size']}"
        if model.retention == "exponent":
            p2 = (
                f"p2 = A^(length × μ) = {model.A:g}^({length} × {model.mu_wp if row['after_pause'] else model.mu_np:g})"
            )
        elif row["after_pause"]:
            p2 = f"p2 = A^length = {model.A:g}^{length}"
        else:
            p2 = f"p2 = A^length × C = {model.A:g}^{length} × {model.C:g}"
        retain = "Retain? (not needed)" if outcome == "recognised" else "If not, retain?"
        segment = self.material.stream.text(row["start"], row["start"] + length)
        return Frame(
            f"Candidate “{segment}”{', after a pause' if row['after_pause'] else ''}",
            f"{outcome.capitalize()}: count {count} → {count + 1}" if row["outcome"] else "Ignored",
            "good" if row["outcome"] else "plain",
            [Draw("Recognise?", p1, row["p1"], row["draw1"]), Draw(retain, p2, row["p2"], row["draw2"])],
        )


@inlined
def _random(a: uint32, b: uint32, step: uint32) -> uint32:
    """31 random bits from a participant's key (a, b) and a step's bits, in 32-bit arithmetic so that it vectorises."""
    x = uint32(uint32(a ^ step) * uint32(0x21F0AAAD))
    x = uint32(x ^ uint32(x >> uint32(15)))
    return uint32(uint32(uint32(x + b) * uint32(0x735A2D97)) >> uint32(1))


@inlined
def _draws(keys: np.ndarray, who: int, noise: uint64) -> tuple[float32, uint32]:
    """The draw against p1, in (0, 1), and the leading 31 bits of the draw against p2."""
    a, b = keys[0, who], keys[1, who]
    first = float32(int32(_random(a, b, uint32(noise)) | uint32(1))) * float32(2.0**-31 - 2.0**-55)
    return first, _random(b, a, uint32(noise >> uint64(32)))


@kernel
def _listen(
    candidates: np.ndarray,
    situations: np.ndarray,
    retention: np.ndarray,  # p2, in units of 1 / CERTAIN
    B: float,
    D: float,
    keys: np.ndarray,
    counts: np.ndarray,
    familiarity: np.ndarray,  # 1 - B^count
    room: np.ndarray,  # D^|M|
    first: int,
    last: int,
    log: np.ndarray,
) -> None:
    gain, shrink, one = float32(1 - B), float32(D), float32(1)
    for step in range(first, last):
        segment, p2 = uint64(candidates[step]), retention[situations[step]]
        noise = bits(uint64(0), step)
        tail = noise & uint64(0xFFFF)  # the step lends the second draw 16 more bits, for p2 can be as small as 4e-9
        threshold = uint32((p2 + uint64(0xFFFF) - tail) >> uint64(16))
        if len(log):
            count, p1 = counts[segment, 0], familiarity[segment, 0] * room[0]
            draw1, draw2 = _draws(keys, 0, noise)
            row = log[step - first]
            row[3], row[6], row[8] = count, draw1, (draw2 * 65536.0 + tail) / CERTAIN
            row[9] = 1 if draw1 < p1 else 0 if draw2 >= threshold else 3 if count else 2
        for who in range(len(room)):  # arithmetic instead of `if`, so that this loop has no branch
            count, familiar = counts[segment, who], familiarity[segment, who]
            draw1, draw2 = _draws(keys, who, noise)
            noted = (draw1 < familiar * room[who]) | (draw2 < threshold)
            counts[segment, who] = count + int32(noted)
            familiarity[segment, who] = familiar + float32(noted) * (gain * (one - familiar))
            room[who] = max(room[who] * max(shrink, float32(not (noted & (count == 0)))), FULL)


@kernel
def _listen_each(calls: tuple, count: int) -> None:
    for call in range(count):
        _listen(*calls[call])


@short_kernel
def _sum_up(counts: np.ndarray, totals: np.ndarray, sizes: np.ndarray) -> None:
    for segment in range(len(counts)):
        total = 0
        for who in range(len(sizes)):
            total += counts[segment, who]
            sizes[who] += counts[segment, who] > 0
        totals[segment] = total
