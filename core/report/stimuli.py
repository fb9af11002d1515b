"""A stream and its test, laid out for presenting to people."""

import json
import re
from collections.abc import Iterable, Iterator

import numpy as np

from core.outputs.notes import Note
from core.outputs.table import Table, column
from core.streams.material import Material
from core.streams.stream import Stream
from core.wording import listing

BLOCK = 20_000
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# Cells that a spreadsheet would run, and those that PsychoPy takes for a list, a missing value or another number.
FRAGILE = re.compile(
    r"'*[=+\-@].*|\[.*\]|nan|NaN|NA|N/A|n/a|#N/?A|<NA>|null|NULL|None|(?i:inf|true|false)|0\d+|\d*[.,e]\d+"
)


def stream_lines(stream: Stream) -> Iterator[str]:
    """A sentence a line, with spaces between units: the format that rrgui reads by default."""
    for first in range(0, len(stream), BLOCK):
        units, ends = stream.units[first : first + BLOCK].tolist(), stream.opens[first + 1 : first + BLOCK + 1].tolist()
        yield "".join([stream.labels[unit] + ("\n" if end else " ") for unit, end in zip(units, ends)])


def stream_rows(stream: Stream) -> Iterator[Table]:
    """A row for each unit, in blocks."""
    labels, lists = _as_cells(stream.labels), column([_as_list([label]) for label in stream.labels])
    for first in range(0, len(stream), BLOCK):
        at = np.arange(first, min(first + BLOCK, len(stream)))
        rows = {"position": at + 1, "unit": labels[stream.units[at]], "pause_after": stream.opens[at + 1].astype(int)}
        for name, starts in (("sentence", stream.sentence_starts), ("word", stream.word_starts)):
            if starts is not None:
                rows[name] = np.searchsorted(starts, at, side="right")
        yield rows | {"unit_list": lists[stream.units[at]]}


def trial_lines(material: Material) -> Iterator[str]:
    """A trial a line: the word, then its foils, with tabs between. Several foils need a header to be read back."""
    assert material.test
    pairs, names = material.test.pairs, material.spell(material.items.tuples())
    if pairs.shape[1] > 2:
        yield "\t".join(_roles(pairs.shape[1])) + "\n"
    for items in pairs.tolist():
        yield "\t".join(names[item] for item in items if item >= 0) + "\n"


def trial_list(material: Material, key: np.uint64) -> Table:
    """A row for each trial, with its items in the order to play them. `correct` is the word's place in that order."""
    assert material.test
    pairs, items = material.test.pairs, material.items.tuples()
    # The padding, -1, picks the empty cell at the end.
    names = _as_cells([*material.spell(items), ""])
    lists = column([*(_as_list(material.labels[unit] for unit in item) for item in items), "[]"])
    played = _shuffled(pairs, np.random.default_rng(key))
    places = [ORDINALS[at] if at < len(ORDINALS) else f"item_{at + 1}" for at in range(pairs.shape[1])]
    return {
        "trial_number": np.arange(len(pairs)) + 1,  # PsychoPy's Builder has a routine called `trial`
        **dict(zip(places, names[played.T])),
        "correct": np.argmax(played == pairs[:, :1], axis=1) + 1,
        **dict(zip(_roles(pairs.shape[1]), names[pairs.T])),
        "kind": column(material.test.kinds),
        **{f"{place}_list": cells for place, cells in zip(places, lists[played.T])},
    }


def stimulus_notes(material: Material) -> list[Note]:
    """A warning if a presentation program would not get some unit unchanged from a plain CSV cell."""
    if not (fragile := [label for label in material.labels if FRAGILE.fullmatch(label)]):
        return []
    advice = "Present the columns that end in _list, or the .txt files, which hold every unit exactly."
    return [Note(f"A plain CSV cell cannot carry these units unchanged: {listing(fragile)}. {advice}")]


def _shuffled(pairs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each trial's items in random order, with the word equally often in every place."""
    played, widths = pairs.copy(), (pairs >= 0).sum(axis=1)
    for width in np.unique(widths).tolist():
        rows = np.flatnonzero(widths == width)
        places = random.permutation(np.arange(len(rows)) % width)
        played[rows, 1:width] = random.permuted(pairs[rows, 1:width], axis=1)
        played[rows, 0], played[rows, places] = played[rows, places], pairs[rows, 0]
    return played


def _roles(width: int) -> list[str]:
    return ["word", "foil", *(f"foil_{number}" for number in range(2, width))]


def _as_cells(texts: Iterable[str]) -> np.ndarray:
    """PsychoPy runs a cell in square brackets as code, so an apostrophe guards that as it does a formula."""
    return column([f"'{text}" if text.startswith("[") and text.endswith("]") else text for text in texts])


def _as_list(units: Iterable[str]) -> str:
    """A list that JSON and Python both read, and no spreadsheet runs. PsychoPy would alter a backslash before an n."""
    return json.dumps(list(units), ensure_ascii=False).replace("\\\\", "\\u005c")
