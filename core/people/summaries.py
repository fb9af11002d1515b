"""Finds the rows that sum up other rows, such as Mean and SD, by their names, their places and their arithmetic."""

import re

import numpy as np

from core.errors import InputError
from core.people.cells import Column, is_text
from core.people.names import usual
from core.people.table import ResultsTable
from core.work import checkpoint

# No one is called these.
CERTAIN = re.compile(
    r"(.*\W)?((grand|sub)?totals?|means?|averages?|overall|median|variance|(std?|standard)\W*(dev|err)\w*)(\W.*)?"
    r"|sum|avg|mittelwert|durchschnitt|gesamt|summe|moyenne|[ée]cart.type|promedio|m[ée]dia|gemiddelde?|totaal|平均值?"
)
# These might be a person's name or initials.
LIKELY = re.compile(r"m|n|s\.?d|s\.?e(\.?m)?|std|var|count|min(imum)?|max(imum)?|range|iqr|all|chance|.*\bci\b.*|\d\d%")
CLOSING = 12  # the most rows that end a file with summaries


def summary_rows(table: ResultsTable, score: Column, columns: dict[str, Column], rows: np.ndarray) -> np.ndarray:
    """Which of those rows are summaries. Raises InputError for one that might be either that or a person."""
    found = np.zeros(len(table), bool)
    if rows.sum() > 1:
        found[rows] = _Search(table, score, columns, rows).summaries()
    return found


class _Search:
    """What is known of each row in question. Its arrays have an entry for each of those rows only."""

    def __init__(self, table: ResultsTable, score: Column, columns: dict[str, Column], rows: np.ndarray) -> None:
        self.table, self.columns, self.at = table, columns, np.flatnonzero(rows)
        self.names, self.score = _names(table, score, columns, rows).take(rows), score.take(rows)
        self.condition, self.values = columns["condition"].take(rows), score.numbers[rows]
        self.certain, self.likely = self.names.map(_is_certain), self.names.map(_is_likely)
        for name in usual("trial", table.names)[:1]:  # a person's own mean, under their trials
            self.certain |= table.column(name).map(_is_certain)[rows]
        self.binary = np.isin(self.values, (0, 1))

    def summaries(self) -> np.ndarray:
        names, certain, columns = self.names, self.certain, self.columns
        if certain.all():
            return ~certain
        has_ids, labels = bool(columns["participant"].name), (columns["item"].take(self.at), self.condition)
        if not has_ids and any(np.array_equal(column.texts, names.texts) for column in labels):
            # The names are those of words or conditions, which can be anything.
            named = (certain | self.likely) & ~(self.binary & bool(columns["item"].name))
            return self._runs_to_end(named) & (certain | np.roll(certain, 1))
        digits, ids = names.map(_has_digit), names.found(~certain & ~self.likely & ~names.empty)
        numbered = sum(map(_has_digit, ids)) >= max(2, len(ids) / 2)
        repeated = np.r_[False, names.codes[1:] == names.codes[:-1]]
        alone = ~repeated & ~np.roll(repeated, -1) & (np.bincount(names.codes)[names.codes] <= max(1, certain.sum()))
        trials = ~alone & ~certain & ~names.empty
        self.unlike = (numbered & ~digits) | ((trials.any() and self.binary[trials].all()) & ~self.binary)
        suspect = ~certain & (alone | (names.empty & has_ids)) & (self.likely | self.unlike | ~digits)
        self.at_end = self._runs_to_end(suspect | certain)
        beside = np.r_[certain[1:], False]
        summary, start, end = certain.copy(), 0, 0  # the rows from start to end are the last stretch of data
        for row in np.flatnonzero(suspect | certain).tolist():
            after = row > 0 and bool(summary[row - 1])
            if not after:
                end = row
            if suspect[row] and (after or beside[row] or self.at_end[row]):
                checkpoint()
                everything = [self.values[:row][~summary[:row]]] if len(summary) - row <= CLOSING else []
                summary[row] = self._is_summary(row, after, [self.values[start:end], *everything], end - 1)
            if summary[row] and row + 1 < len(summary) and not (suspect[row + 1] or certain[row + 1]):
                start = row + 1
            elif after and not summary[row]:
                start = row
        return summary

    def _is_summary(self, row: int, after: bool, above: list[np.ndarray], last: int) -> bool:
        """`after` is whether it follows a summary. It might sum up any of `above`, which end at row `last`."""
        name, closing, fits = self.names[row], self.at_end[row], self._statistics(row, above)
        followed = closing and row + 1 < len(self.at)
        if self.likely[row]:
            if _bare(name) in ("max", "min") and not after:
                return bool(self.unlike[row])
            return bool(self.unlike[row] or fits or (closing and after) or (followed and self.likely[row + 1]))
        if self.condition[row] not in ("", self.condition[last]):
            return False
        if self.unlike[row] or not name:
            return bool((after and (fits or closing)) or (closing and ("mean" in fits or ("sum" in fits and not name))))
        heads = followed and "mean" in fits and "spread" in self._statistics(row + 1, above)
        if (closing and after and fits) or (heads and (self.likely[row + 1] or self.certain[row + 1])):
            return True
        if closing and (after or heads):
            raise InputError(
                f"{self.table.place(self.at[row])}: is '{name[:40]}' a person, or a summary of the rows above? "
                "Leave summaries out with 'only', or set all_rows if there are none"
            )
        return False

    def _statistics(self, row: int, stretches: list[np.ndarray]) -> set[str]:
        """The statistics of those scores that the row's own equals, to as many decimals as it shows."""
        value, match = self.values[row], re.search(r"[.,](\d+)", self.score[row])
        decimals = max(len(match[1]) if match else 0, 2 * (value <= 1))
        found, named_above = set(), row > 0 and bool(self.certain[row - 1] or self.likely[row - 1])
        for values in (values[~np.isnan(values)] for values in stretches):
            if (n := len(values)) > 1:
                sd = values.std(ddof=1)
                known = {
                    "mean": [values.mean()],
                    "sum": [total for total in (values.sum(), n) if total > max(values.max(), 1)],
                    "spread": [sd, values.std(), sd / n**0.5, 1.96 * sd / n**0.5, sd**2] * bool(sd),
                    "other": [n, sd, values.min(), values.max(), np.median(values)] * named_above,
                }
                near = 0.51 * 10.0 ** -min(decimals, 9)
                found |= {kind for kind, figures in known.items() if any(abs(x - value) <= near for x in figures)}
        return found

    def _runs_to_end(self, marked: np.ndarray) -> np.ndarray:
        """Whether a row is marked, as are all from it to the end of its file, which is near."""
        files, unmarked = self.table.file[self.at], np.cumsum(~marked)
        last = np.searchsorted(files, files, "right") - 1
        return marked & (unmarked[last] == unmarked) & (last - np.arange(len(last)) < CLOSING)


def _names(table: ResultsTable, score: Column, columns: dict[str, Column], rows: np.ndarray) -> Column:
    """What each row is called: its participant, or else its first word."""
    who, first, at = columns["participant"], table.first_column, np.flatnonzero(rows)
    names = who.where(who.empty & (first.texts != score.texts), first) if who.empty[rows].any() else who
    last, single = at[-CLOSING:], who.counts(rows)[who.codes] == 1
    unnamed = at[who.empty[at]][: 50 * bool(who.name)]
    ordinary = table.row(at[0])
    for row in {*unnamed.tolist(), *last[who.empty[last] | single[last]].tolist()}:
        word = next(filter(is_text, table.row(row)), "")
        label = _is_certain(word) or (who.empty[row] and _is_likely(word))
        placed = who.empty[row] or (word == first[row] and word != columns["item"][row])
        if label and placed and word != names[row] and word not in ordinary:
            names = names.where(np.arange(len(table)) == row, Column("", [word], table.blank().codes))
    return names


def _bare(text: str) -> str:
    return text.casefold().replace("_", " ").strip(" :.=*()")


def _is_certain(text: str) -> bool:
    return len(text) < 60 and bool(CERTAIN.fullmatch(_bare(text)))


def _is_likely(text: str) -> bool:
    return len(text) < 60 and bool(LIKELY.fullmatch(_bare(text)))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
