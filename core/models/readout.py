"""Ways to get cuts from a model that defines none: from any memory, or from a number for each gap. They are ours."""

from typing import NamedTuple

import numpy as np

from core.jit import extended, hash_table, kernel, slot
from core.models.memory import Memory
from core.streams.stream import Stream
from core.work import checkpoint

EFFORT = 1_000_000  # look-ups between looks at the cancel switch
TIE = 1e-9  # log probabilities that differ by less are equal, in whatever order they were summed


class Beginnings(NamedTuple):
    """A hash table of every beginning of a stored segment, so that a search stops as soon as none can match."""

    table: np.ndarray
    weights: np.ndarray  # by slot: the log probability of a whole segment, or -inf
    unknown: float  # that of a single unit that is not stored

    @classmethod
    def of(cls, memory: Memory) -> "Beginnings":
        segments, values = memory
        table = hash_table(2 * int(segments.lengths.sum()))
        weights = np.empty(len(table))
        unknown = _store(segments.units, segments.starts, segments.lengths, values.astype(float), table, weights)
        return cls(table, weights, unknown)


def best_path(memory: Memory, stream: Stream) -> np.ndarray:
    """The cuts that maximise the product of each word's share of the memory's total value.

    A single unit that is not stored gets half the lowest value. Ties go to the longer last word.
    """
    known, cuts, at = Beginnings.of(memory), stream.opens.copy(), 0
    best, back = np.full(len(cuts), -np.inf), np.empty(len(cuts), np.int32)
    while at < len(stream):
        checkpoint()
        at = _best_path(stream.units, stream.opens, *known, best, back, cuts, at)
    return cuts


def longest_match(memory: Memory, stream: Stream) -> np.ndarray:
    """From left to right, the cuts after the longest stored segment, or else after one unit."""
    known, cuts, at = Beginnings.of(memory), stream.opens.copy(), 0
    while at < len(stream):
        checkpoint()
        at = _longest_match(stream.units, known.table, known.weights, cuts, at)
    return cuts


def peaks(values: np.ndarray, stream: Stream) -> np.ndarray:
    """The cuts at gaps whose value is above that of both neighbouring gaps; negate the values to cut at dips.

    values[i] belongs to the gap before unit i. A pause counts as higher than any gap.
    """
    cuts, opens = stream.opens.copy(), stream.opens
    cuts[1:-2] |= (values[1:-1] > values[:-2]) & (values[1:-1] > values[2:]) & ~opens[:-3] & ~opens[2:-1]
    return cuts


@kernel
def _store(
    units: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    values: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Returns the log probability of an unknown unit. Segments whose value is not above 0 are left out."""
    total, lowest = 0.0, np.inf
    for value in values:
        if value > 0:
            total, lowest = total + value, min(lowest, value)
    for k in range(len(values)):
        if values[k] > 0 and lengths[k]:
            fingerprint, found = np.uint64(0), 0
            for at in range(starts[k], starts[k] + lengths[k]):
                fingerprint = extended(fingerprint, units[at])
                found = slot(table, fingerprint)
                if table[found] == 0:
                    table[found], weights[found] = fingerprint, -np.inf
            weights[found] = np.log(values[k] / total)
    return np.log(lowest / 2 / total) if total else 0.0


@kernel
def _best_path(
    units: np.ndarray,
    opens: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
    unknown: float,
    best: np.ndarray,  # the log probability of the best path from the sentence's start to each position
    back: np.ndarray,  # and where its last word starts
    cuts: np.ndarray,
    first: int,
) -> int:
    """Returns the position reached."""
    effort = 0
    for start in range(first, len(units)):
        if effort > EFFORT:
            return start
        so_far, fingerprint, stop = 0.0 if opens[start] else best[start], np.uint64(0), start
        while True:
            fingerprint, stop, effort = extended(fingerprint, units[stop]), stop + 1, effort + 1
            found = slot(table, fingerprint)
            weight = weights[found] if table[found] else -np.inf
            if stop == start + 1:
                weight = max(weight, unknown)
            if so_far + weight > best[stop] + TIE:
                best[stop], back[stop] = so_far + weight, start
            if table[found] == 0 or opens[stop]:
                break
        if opens[start + 1]:
            at = back[start + 1]
            while not opens[at]:
                cuts[at], at = True, back[at]
    return len(units)


@kernel
def _longest_match(units: np.ndarray, table: np.ndarray, weights: np.ndarray, cuts: np.ndarray, start: int) -> int:
    """Returns the position reached."""
    effort = 0
    while start < len(units) and effort < EFFORT:
        fingerprint, stop, end = np.uint64(0), start, start + 1
        while True:
            fingerprint, stop, effort = extended(fingerprint, units[stop]), stop + 1, effort + 1
            found = slot(table, fingerprint)
            if table[found] and weights[found] > -np.inf:
                end = stop
            if table[found] == 0 or cuts[stop]:
                break
        cuts[end], start = True, end
    return start
