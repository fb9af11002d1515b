"""Finds the rows of a log that ask nothing, such as instructions, fixation crosses and sounds, but are scored 0."""

import re
from collections.abc import Iterator

import numpy as np

from core.errors import InputError
from core.inputs.rows import heading
from core.people.cells import Column, is_missing
from core.people.names import usual
from core.people.table import ResultsTable
from core.wording import listing

KIND = re.compile(r"type|zone|screen|event|display|component|object|routine|sender|procedure|phase|task|part$|stage")
NOT_KIND = re.compile(r"foil|word|item|stim|error|cond|device|index|time|[0-9]$")
SCREEN = re.compile(r"fixat|instruct|welcome", re.IGNORECASE)
LIKELY_SCREEN = re.compile(rf"{SCREEN.pattern}|feedback|debrief|break|continue|blank", re.IGNORECASE)
MISSED = re.compile(r"timed?.?out|miss|slow|\blate|no.?(resp|answer)", re.IGNORECASE)
MAX_KINDS = 60
MANY = 20  # guessing between two items is never wrong this often, bar once in a million
WAYS_OUT = "Leave them out with 'only', or set all_rows to count them as wrong answers"


def screen_rows(
    table: ResultsTable, scores: np.ndarray, person: Column, response: Column, used: set[str], rows: np.ndarray
) -> Iterator[tuple[np.ndarray, str]]:
    """Sets of rows that are no trials, each with the reason.

    They are of a kind that nobody ever gets right, and hold no response like those to the trials. A trial that was only
    missed is of the same kind as the others, and stays a wrong answer. Raises InputError where it cannot be told which.
    """
    rows, right = rows.copy(), rows & (scores == 1)
    if not right.any() or not (rows & ~right).any() or (scores[rows & ~right] != 0).any():
        return
    trial = _trial_keys(table, person)
    doubts = []
    for kinds in _kind_columns(table, used | {response.name}, rows):
        asked = rows & (kinds.counts(right) > 0)[kinds.codes]
        before, found = rows.copy(), []
        for kind in kinds.found(rows & ~asked):
            some = rows & (kinds.codes == kinds.values.index(kind))
            if MISSED.search(kind) or _answered(table, response, some, asked):
                continue
            name = f"{kind!r:.42}" if kind else "empty"
            mixed, extra = (asked & ~right).any(), _beside_trials(trial, some, asked)
            named = bool(LIKELY_SCREEN.search(kind))
            if (
                named
                or _silent(table, response, some, right)
                or (mixed and some.sum() >= MANY)
                or (extra and response.name)
            ):
                rows &= ~some
                found.append(name)
            elif extra or (mixed and response.name):
                doubts.append((some, f"no row where {kinds.name} is {name} is right"))
        if found:
            yield before & ~rows, f"asks nothing: {kinds.name} is {listing(found)}"
    if response.name and not (right & response.missing).any():
        for name in [name for key in ("trial", "item", "answer") for name in usual(key, table.names)[:1]]:
            missing = table.column(name).missing
            if not missing[rows & ~response.missing].any():
                yield rows & response.missing & missing, f"asks nothing: no {response.name} and no {name}"
                rows &= ~(response.missing & missing)
        silent = rows & response.missing
        if _beside_trials(trial, silent, rows & ~silent):
            yield silent, f"asks nothing: no {response.name}, and the trial has another row"
            rows &= ~silent
        elif 2 * silent.sum() >= rows.sum() and len(person.found(silent)) == len(person.found(rows)):
            doubts.append((silent, f"{silent.sum():,} of the {rows.sum():,} scored rows have no {response.name}"))
    for some, doubt in doubts:
        if (some & rows).any():
            raise InputError(f"{table.place((some & rows).argmax())}: {doubt}. Are these rows trials? {WAYS_OUT}")


def _kind_columns(table: ResultsTable, used: set[str], rows: np.ndarray) -> list[Column]:
    """The columns that may say what kind of row each is, by their names or their values."""
    holding = [name for name in table.names[:300] if any(SCREEN.match(cell) for cell in set(table.sample(name)))]
    named = [name for name in table.names if KIND.search(heading(name)) and not NOT_KIND.search(heading(name))]
    taken = set(map(heading, used))
    columns = [table.column(name) for name in dict.fromkeys(named[:30] + holding) if heading(name) not in taken]
    columns = [
        column
        for column in columns
        if 1 < len(column.found(rows)) <= MAX_KINDS and np.isnan(column.numbers[rows]).any()
    ]
    return sorted(columns, key=lambda column: "type" not in heading(column.name))


def _trial_keys(table: ResultsTable, person: Column) -> np.ndarray | None:
    """For each row a number that its person's other rows of that trial share, or -1."""
    for name in usual("trial", table.names)[:1]:
        trial = table.column(name)
        return np.where(trial.missing, -1, person.codes * len(trial.values) + trial.codes)
    return None


def _beside_trials(trial: np.ndarray | None, some: np.ndarray, asked: np.ndarray) -> bool:
    """Whether nearly every trial has one of these rows besides its own: too many to be misses in another block."""
    if trial is None or not some.any():
        return False
    theirs = trial[asked & (trial >= 0)]
    return len(theirs) > 1 and bool(np.isin(theirs, trial[some]).mean() > 0.9)


def _answered(table: ResultsTable, response: Column, some: np.ndarray, asked: np.ndarray) -> bool:
    """Whether most of these rows have a response that the trials have too, or that is one of the row's own items."""
    given = some & ~response.missing
    if 2 * (given & (response.counts(asked) > 0)[response.codes]).sum() > some.sum():
        return True
    sample = np.flatnonzero(given)[:3]
    return 2 * given.sum() > some.sum() and all(table.row(row).count(response[row]) > 1 for row in sample)


def _silent(table: ResultsTable, response: Column, some: np.ndarray, right: np.ndarray) -> bool:
    """Whether these rows have no response or, if that column is unknown, lack something that every right answer has."""
    if response.name:
        return bool(response.missing[some].all() and not response.missing[right].any())
    cells = zip(table.header(some.argmax()), table.row(some.argmax()))
    columns = map(table.column, [name for name, cell in cells if name and is_missing(cell)][:30])
    return any(column.missing[some].all() and not column.missing[right].any() for column in columns)
