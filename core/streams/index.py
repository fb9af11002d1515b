"""Numbers every short run of units in a stream once, so that models count in arrays instead of dictionaries."""

from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.jit import extended, hash_table, kernel, slot
from core.streams.stream import Segments, Stream
from core.work import checkpoint

MAX_RUNS = 50_000_000
MAX_TYPES = 16_000_000
BLOCK = 500_000  # runs between looks at the cancel switch


@dataclass(frozen=True, eq=False)
class Index:
    """Runs in order of starting position and, at one position, shortest first."""

    runs: np.ndarray  # each run's type
    offsets: np.ndarray  # the runs that start at position i are runs[offsets[i] : offsets[i + 1]]
    types: Segments  # each type, where it first occurs
    items: np.ndarray  # each test item's type, or len(types) if it has none


def build_index(stream: Stream, longest: int, span_pauses: bool, items: Segments) -> Index:
    ends = len(stream) if span_pauses else np.repeat(stream.bounds[1:], np.diff(stream.bounds))
    offsets = np.concatenate(([0], np.cumsum(np.minimum(ends - np.arange(len(stream)), longest))))
    if offsets[-1] > MAX_RUNS:
        raise InputError(f"the stream holds more than {MAX_RUNS:,} runs of up to {longest} units; shorten either")
    runs = np.empty(offsets[-1], np.int32)
    room = 500
    while True:
        table = hash_table(room)
        numbers, firsts = np.empty(len(table), np.int32), np.empty((2, room), np.int64)
        types, stride = 0, BLOCK // longest + 1
        for first in range(0, len(stream), stride):
            checkpoint()
            last = min(first + stride, len(stream))
            if (types := _number(stream.units, offsets, table, numbers, runs, firsts, types, first, last)) < 0:
                break
        else:
            break
        if room >= MAX_TYPES:
            raise InputError(f"the stream holds more than {MAX_TYPES:,} different runs of up to {longest} units")
        room = min(room * 8, len(runs), MAX_TYPES)
    found = np.full(len(items), types, np.int64)
    _find(table, numbers, items.fingerprints, found)
    return Index(runs, offsets, Segments(stream.units, *firsts[:, :types].copy()), found)


@kernel
def _number(
    units: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    numbers: np.ndarray,
    runs: np.ndarray,
    firsts: np.ndarray,
    types: int,
    first: int,
    last: int,
) -> int:
    """Numbers the runs from positions `first` to `last`. Returns the types so far, or -1 if `firsts` is full."""
    for start in range(first, last):
        fingerprint = np.uint64(0)
        for extra in range(offsets[start + 1] - offsets[start]):
            fingerprint = extended(fingerprint, units[start + extra])
            at = slot(table, fingerprint)
            if table[at] == 0:
                if types == firsts.shape[1]:
                    return -1
                table[at], numbers[at] = fingerprint, types
                firsts[0, types], firsts[1, types] = start, extra + 1
                types += 1
            runs[offsets[start] + extra] = numbers[at]
    return types


@kernel
def _find(table: np.ndarray, numbers: np.ndarray, fingerprints: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(fingerprints)):
        at = slot(table, fingerprints[i])
        if table[at] != 0:
            found[i] = numbers[at]
