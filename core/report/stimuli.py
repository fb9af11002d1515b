"""A stream and its test, laid out for presenting to people."""

from collections.abc import Iterator

import numpy as np

from core.outputs.table import Table, column
from core.streams.material import Material
from core.streams.stream import Stream

BLOCK = 20_000


def stream_lines(stream: Stream) -> Iterator[str]:
    """A sentence a line, with spaces between units: the format that rrgui reads by default."""
    for first in range(0, len(stream), BLOCK):
        units, ends = stream.units[first : first + BLOCK].tolist(), stream.opens[first + 1 : first + BLOCK + 1].tolist()
        yield "".join([stream.labels[unit] + ("\n" if end else " ") for unit, end in zip(units, ends)])


def stream_rows(stream: Stream) -> Iterator[Table]:
    labels = column(stream.labels)
    for first in range(0, len(stream), BLOCK):
        at = np.arange(first, min(first + BLOCK, len(stream)))
        rows = {"position": at + 1, "unit": labels[stream.units[at]], "pause_after": stream.opens[at + 1].astype(int)}
        for name, starts in (("sentence", stream.sentence_starts), ("word", stream.word_starts)):
            if starts is not None:
                rows[name] = np.searchsorted(starts, at, side="right")
        yield rows


def trial_list(material: Material, key: np.uint64) -> Table:
    """The word comes first on a random half of the trials."""
    assert material.test
    pairs, names = material.test.pairs, column(material.spell(material.items.tuples()))
    rows = np.arange(len(pairs))
    second = np.random.default_rng(key).permutation(rows % 2)
    return {
        "trial": rows + 1,
        "first": names[pairs[rows, second]],
        "second": names[pairs[rows, 1 - second]],
        "correct": second + 1,
        "word": names[pairs[:, 0]],
        "foil": names[pairs[:, 1]],
        "kind": column(material.test.kinds),
    }
