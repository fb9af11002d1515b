"""Reads people's results: a table with a row for each trial, each person or each condition."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean
from threading import Condition

import numpy as np
from cachetools import LRUCache, cached

from core.errors import InputError, error_context
from core.inputs.rows import Row, heading
from core.outputs.notes import Note
from core.people.settings import COLUMNS, PeopleSettings
from core.wording import listing, suggestion
from core.work import cancellable

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"}
SUMMARIES = {"total", "totals", "grandtotal", "sum", "mean", "average", "overall", "sd", "median"}
TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "correct": 1.0, "incorrect": 0.0}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d\d?)?", re.IGNORECASE)


Columns = dict[str, int | None]  # where each of COLUMNS is in the table
Place = tuple[str, str]  # an experiment and a condition
Trial = tuple[Row, float]  # with its score
Answer = tuple[str, float]  # a person, or "" if the table does not say, and a score


@dataclass(frozen=True, eq=False)
class Answers:
    """People's scored rows, as arrays of equal length."""

    person: np.ndarray  # ids, as in `Group.scores`
    item: np.ndarray  # "" if unknown
    foil: np.ndarray  # the foil or its kind; "" if unknown
    length: np.ndarray  # of the word in units; 0 if unknown
    correct: np.ndarray  # a count, or a share where `trials` is NaN
    trials: np.ndarray


@dataclass(frozen=True, eq=False)
class Group:
    """The people of one condition, on the whole test or on one item."""

    mean: float
    n: float = math.nan
    sd: float = math.nan
    scores: dict[str, float] = field(default_factory=dict)  # by each person's id or line, unless there are only means
    items: dict[str, list[Answer]] = field(default_factory=dict)  # by the word, as the table writes it
    pairs: dict[tuple[str, str], list[Answer]] = field(default_factory=dict)  # by the word and its foil
    answers: Answers | None = None  # unless there are only means, or people cannot be told apart

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "Group":
        """Each person's answers are averaged first."""
        by_person = defaultdict(list)
        for person, score in cancellable(answers):
            by_person[person].append(score)
        scores = {person: fmean(some) for person, some in cancellable(by_person.items())}
        values = list(scores.values())
        return cls(fmean(values), len(values), float(np.std(values, ddof=1)) if len(values) > 1 else math.nan, scores)

    @property
    def sem(self) -> float:
        return self.sd / math.sqrt(self.n) if self.n > 0 else math.nan


@dataclass(frozen=True, eq=False)
class PeopleData:
    groups: dict[Place, Group]  # as `level` writes them; "" where not given
    notes: list[Note]


@lru_cache(4096)
def level(value: str) -> str:
    """A condition's value, such that 4, 4.0 and "4,0" are the same."""
    text = value.strip()
    return f"{float(text.replace(',', '.')):.10g}" if NUMBER.fullmatch(text) else text.casefold()


@cached(LRUCache(4), condition=Condition())
def read_people(people: PeopleSettings) -> PeopleData:
    header, *rows = people.table()
    with error_context(people.file.name, "people"):
        if not people.score:
            raise InputError(f"score: choose the column that holds the scores, from {', '.join(header.cells)}")
        at = {key: _column(header, key, getattr(people, key)) for key in COLUMNS}
        for wanted in filter(str.strip, people.only.split(";")):
            name, _, value = wanted.partition("=")
            column = _column(header, "only", name.strip())
            rows = [row for row in cancellable(rows) if level(row.cell(column)) == level(value)]
        notes: list[str] = []
        while rows and heading(next(filter(None, rows[-1].cells))) in SUMMARIES:
            notes.insert(0, f"line {rows.pop().line} sums up the others, and is left out.")
        trials = _trials(people, header, rows, at)
        whole = people.out_of != 100 and all(
            round(score * people.out_of, 9).is_integer() for some in trials.values() for _, score in some
        )
        groups = {place: _condition(some, at, people.out_of, whole) for place, some in trials.items()}
    if missing := len(rows) - sum(map(len, trials.values())):
        notes.insert(0, f"rows left out for lack of a score: {missing:,}.")
    if at["participant"] is not None:
        notes += _uneven(rows, at)
    elif any(len(trials[place]) > 1 and not group.scores for place, group in groups.items()):
        notes.append("choose the Participant column to get people's spread and error bars.")
    return PeopleData(groups, [Note(f"{people.file.name}: {note}") for note in notes])


def _trials(people: PeopleSettings, header: Row, rows: list[Row], at: Columns) -> dict[Place, list[Trial]]:
    """The rows that have a score."""
    trials = defaultdict(list)
    for row in cancellable(rows):
        if any(row.cells[len(header.cells) :]):
            raise InputError(f"line {row.line}: it has more cells than the header; is a comma also the decimal mark?")
        if math.isnan(
            score := _share(
                row, at["score"], people.out_of if at["trials"] is None else _number(row, at["trials"]) or math.nan
            )
        ):
            continue
        for key in ("participant", "condition", "experiment"):
            if at[key] is not None and not row.cell(at[key]):
                raise InputError(f"line {row.line}: it has a score but no {key}; fill it in, or delete the row")
        experiment = row.cell(at["experiment"]) or people.of_experiment
        trials[level(experiment), level(row.cell(at["condition"]))].append((row, score))
    if not trials:
        raise InputError("no row has a score" + (f" and {people.only}" if people.only else ""))
    return trials


def _uneven(rows: list[Row], at: Columns) -> list[str]:
    """Trials without a score count too, so that a missed response raises no alarm."""
    columns = at["experiment"], at["condition"], at["participant"]
    counts = Counter(tuple(map(row.cell, columns)) for row in cancellable(rows) if row.cell(at["participant"]))
    usual = Counter(counts.values()).most_common(1)[0][0]
    odd = [f"{' '.join(filter(None, who))} ({count})" for who, count in counts.items() if count != usual]
    return [f"unequal trial counts. Most ids have {usual}, but not {listing(odd)}. Is an id shared?"] if odd else []


def _column(header: Row, key: str, name: str) -> int | None:
    if not name:
        return None
    found = [at for at, cell in enumerate(header.cells) if cell == name]
    found = found or [at for at, cell in enumerate(header.cells) if heading(cell) == heading(name)]
    if len(found) > 1:
        raise InputError(f"{key}: line {header.line} has {len(found)} columns called '{name}'; rename all but one")
    if not found:
        raise InputError(f"{key}: line {header.line} has no column '{name}'. {suggestion(name, list(header.cells))}")
    return found[0]


def _number(row: Row, column: int | None) -> float:
    text = row.cell(column).removesuffix("%").strip().casefold()
    if text in MISSING:
        return math.nan
    if text in TRUTH:
        return TRUTH[text]
    if not NUMBER.fullmatch(text):
        raise InputError(f"line {row.line}: '{row.cell(column)[:40]}' is not a number")
    return float(text.replace(",", "."))


def _share(row: Row, column: int | None, out_of: float) -> float:
    share = _number(row, column) / (100 if row.cell(column).endswith("%") else out_of)
    if share < 0 or share > 1:
        raise InputError(
            f"line {row.line}: {row.cell(column)} is not from 0 to {out_of:g}; set out_of to a perfect score"
        )
    return share


def _condition(trials: list[Trial], at: Columns, out_of: float, whole: bool) -> Group:
    items, pairs = defaultdict[str, list[Answer]](list), defaultdict[tuple[str, str], list[Answer]](list)
    for row, score in cancellable(trials):
        if item := row.cell(at["item"]):
            items[item].append((row.cell(at["participant"]), score))
            if foil := row.cell(at["foil"]):
                pairs[item, foil].append(items[item][-1])
    scores = [score for _, score in trials]
    if at["participant"] is None:
        if len(trials) == 1:
            row, score = trials[0]
            return Group(score, _number(row, at["n"]), _share(row, at["sd"], out_of), items=items, pairs=pairs)
        if not items and (at["n"] is not None or at["sd"] is not None):
            lines = f"lines {trials[0][0].line} and {trials[1][0].line}"
            raise InputError(
                f"{lines} are means of one condition; choose the columns that tell them apart, or set 'only'"
            )
        if items or set(scores) <= {0, 1}:  # the rows are items or trials, not people
            return Group(fmean(scores), items=items, pairs=pairs)
    rows = [row for row, _ in trials]
    counts = np.array(
        [_number(row, at["trials"]) if at["trials"] is not None else out_of if whole else math.nan for row in rows]
    )
    weights = np.nan_to_num(counts, nan=1)
    answers = Answers(
        np.array([row.cell(at["participant"]) or f"line {row.line}" for row in rows], object),
        np.array([row.cell(at["item"]) for row in rows], object),
        np.array([row.cell(at["foil"]) for row in rows], object),
        np.nan_to_num([_number(row, at["length"]) for row in rows]).astype(int),
        np.round(scores * weights, 9),
        counts,
    )
    sums = defaultdict[str, np.ndarray](lambda: np.zeros(2))
    for person, *pair in cancellable(zip(answers.person, answers.correct, weights)):
        sums[person] += pair
    return replace(Group.of((who, a / b) for who, (a, b) in sums.items()), items=items, pairs=pairs, answers=answers)
