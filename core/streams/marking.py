"""A segmented text beside its true words: as lines to export or show, and as a list of its errors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.outputs.table import Table, column
from core.streams.scoring import WordTypes
from core.streams.stream import Stream
from core.work import checkpoint

NONE, MISSED, FALSE, HIT = range(4)  # what is in a gap: true + 2 * cut
BLOCK = 20_000  # units
LONGEST = 60  # units of an error that are spelled out
KINDS = {1 << FALSE: "over-segmented", 1 << MISSED: "under-segmented", 1 << FALSE | 1 << MISSED: "mis-segmented"}


class MarkedUnit(NamedTuple):
    """One unit of a passage, with the gap before it."""

    label: str
    gap: int
    opens: bool  # whether it starts a sentence
    focus: bool


def gaps(cuts: np.ndarray, true: np.ndarray) -> np.ndarray:
    """NONE, MISSED, FALSE or HIT for each gap."""
    return true.view(np.uint8) + 2 * cuts.view(np.uint8)


def text_lines(stream: Stream, cuts: np.ndarray) -> Iterator[str]:
    """The text as wordseg's programs write it: a sentence a line, with spaces between words and none within."""
    for first in range(0, len(stream), BLOCK):
        after = slice(first + 1, first + BLOCK + 1)
        ends = (cuts[after].view(np.uint8) + stream.opens[after]).tolist()
        units = stream.units[first : first + BLOCK].tolist()
        yield "".join([stream.labels[unit] + ("", " ", "\n")[end] for unit, end in zip(units, ends)])


def passage(stream: Stream, marks: np.ndarray, focus: tuple[int, int], before: int, after: int) -> list[MarkedUnit]:
    """The units around the start of the `focus`, from the start of a sentence if one is near."""
    first = max(focus[0] - before, 0) // before * before  # so that the text stays put while the focus moves along it
    opening = int(stream.sentence_starts[np.searchsorted(stream.sentence_starts, first, side="right") - 1])
    return [
        MarkedUnit(stream.labels[stream.units[at]], int(marks[at]), bool(stream.opens[at]), focus[0] <= at < focus[1])
        for at in range(opening if first - opening <= before else first, min(focus[0] + after, len(stream)))
    ]


def commonest_errors(stream: Stream, cuts: np.ndarray, true: np.ndarray, most: int) -> Table:
    """The `most` frequent errors of each kind. An error is a stretch from one right cut to the next."""
    marks = gaps(cuts, true)
    marked_units = stream.units * 4 + marks[:-1]
    stretches = WordTypes.of(marked_units, marks == HIT)
    (starts, lengths, counts, _), rows = stretches.found, list[tuple]()
    kinds = np.zeros(len(starts), np.int64)
    for mark in (FALSE, MISSED):
        checkpoint()
        before = np.append(0, np.cumsum(marks == mark, dtype=np.int32))
        kinds |= (before[starts + lengths] > before[starts]) << mark
    for code, kind in KINDS.items():
        some = np.flatnonzero(kinds == code)
        for at in some[np.argsort(-counts[some], kind="stable")[:most]].tolist():
            texts = (_spelled(stream, ends, int(starts[at]), int(lengths[at])) for ends in (true, cuts))
            rows.append((kind, *texts, int(counts[at])))
    rows.sort(key=lambda row: -row[3])
    return {name: column([row[at] for row in rows]) for at, name in enumerate(("kind", "true", "found", "count"))}


def _spelled(stream: Stream, cuts: np.ndarray, start: int, length: int) -> str:
    places = range(start, start + min(length, LONGEST))
    text = "".join(" " * bool(cuts[at]) + stream.labels[stream.units[at]] for at in places)
    return text.lstrip() + "…" * (length > LONGEST)
