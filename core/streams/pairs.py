"""Tests that the user types or brings as a table."""

from collections.abc import Collection

import numpy as np

from core.errors import InputError
from core.inputs.rows import Row, heading
from core.streams.stream import Segments, Stream, Test

MAX_PAIRS = 10_000
MAX_ITEM = 200  # characters
HEADINGS = (
    {"word", "words", "target", "targets"},
    {"foil", "foils", "distractor", "distractors", "partword", "partwords", "nonword", "nonwords"},
    {"kind", "type", "foilkind", "foiltype"},
)


def pair_rows(rows: list[Row]) -> list[Row]:
    """Each trial as (word, foil, kind): by the headings if there are any, else from the first three columns."""
    columns: list[int | None] = [0, 1, 2]
    for at, row in enumerate(rows[:20]):
        named = [next((i for i, cell in enumerate(row.cells) if heading(cell) in names), None) for names in HEADINGS]
        if None not in named[:2]:
            columns, rows = named, rows[at + 1 :]
            break
    if not 0 < len(rows) <= MAX_PAIRS:
        raise InputError(f"a test has from 1 to {MAX_PAIRS:,} pairs, not {len(rows):,}")
    if all(row.filled == 1 and len(row.cell(0).split()) == 2 for row in rows):
        rows = [Row(row.line, tuple(row.cell(0).split())) for row in rows]
    rows = [Row(row.line, tuple(map(row.cell, columns))) for row in rows]
    for row in rows:
        if not all(row.cells[:2]):
            raise InputError(f"row {row.line}: a pair needs a word and a foil, with a comma between", line=row.line)
    return rows


def typed_test(rows: list[Row], stream: Stream) -> Test:
    known = set(stream.labels)
    number = {label: unit for unit, label in enumerate(stream.labels)}
    items: dict[tuple[str, ...], int] = {}
    trials = pair_rows(rows)
    pairs = [[items.setdefault(_units(i, known, row.line), len(items)) for i in row.cells[:2]] for row in trials]
    spelled = list(items)
    for row, (word, foil) in zip(trials, pairs):
        if word == foil:
            raise InputError(f"row {row.line}: the word and the foil are the same", line=row.line)
        if known.isdisjoint(spelled[word] + spelled[foil]):
            raise InputError(
                f"row {row.line}: none of its units is in the stream. A header must say 'word' and 'foil'",
                line=row.line,
            )
    folded = {label.casefold(): label for label in stream.labels}
    for row in trials:
        if slip := next(
            (u for u in " ".join(row.cells[:2]).split() if u not in known and u.casefold() in folded), None
        ):
            raise InputError(
                f"row {row.line}: the stream has '{folded[slip.casefold()]}', but no '{slip}'", line=row.line
            )
    segments = Segments.of([[number.setdefault(label, len(number)) for label in item] for item in items])
    kinds = tuple(row.cells[2] or "foil" for row in trials)
    return Test(segments, tuple(map(" ".join, items)), np.array(pairs), kinds, tuple(number)[len(known) :])


def _units(item: str, known: set[str], line: int) -> tuple[str, ...]:
    """An item with spaces is taken as it stands. One without must be cut, in just one way, into the stream's units."""
    if len(item) > MAX_ITEM:
        raise InputError(f"row {line}: an item may have at most {MAX_ITEM} characters", line=line)
    if len(item.split()) > 1 or item in known:
        return tuple(item.split())
    ways = cut(item, known) or cut(item.replace("-", ""), known)
    if len(ways) == 1 and ways[0]:
        return ways[0]
    if len(ways) > 1:
        cause = f"can be cut as '{' '.join(ways[0])}' or as '{' '.join(ways[1])}'; put spaces between its units"
    else:
        rest = item[max(stop for stop in range(len(item)) if cut(item[:stop], known)) :]
        close = sorted(unit for unit in known if rest.lower().startswith(unit.lower()))
        hint = f" (the stream has '{close[-1]}')" if close else ""
        cause = (
            f"cannot be cut into the stream's units at '{rest}'{hint}. If that is meant, put spaces between its units"
        )
    raise InputError(f"row {line}: '{item}' {cause}", line=line)


def cut(text: str, pieces: Collection[str]) -> list[tuple[str, ...]]:
    """Up to two ways of writing `text` as a sequence of `pieces`."""
    lengths = sorted(set(map(len, pieces)))
    ways: list[list[tuple]] = [[()]]  # for each prefix, linked lists of (last piece, the pieces before)
    for stop in range(1, len(text) + 1):
        fits = [n for n in lengths if n <= stop and text[stop - n : stop] in pieces]
        ways.append([(text[stop - n : stop], way) for n in fits for way in ways[stop - n]][:2])
    found = []
    for way in ways[-1]:
        parts = []
        while way:
            piece, way = way
            parts.append(piece)
        found.append(tuple(reversed(parts)))
    return found
