"""Results item by item."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from core.models.base import Model
from core.outputs.figure import Axis, Figure, Panel, Series
from core.outputs.table import Table, filled, table
from core.people.reading import Answer, Group
from core.report.figures import accuracy_axis, aside, fit_lines, fit_text, look, people_points
from core.report.tables import place
from core.running.cell import Cell
from core.running.results import Results
from core.running.scoring import clustered_sem, margin, score
from core.streams.stream import Test
from core.study.experiment import Condition
from core.wording import listing
from core.work import checkpoint

NOBODY = Group(math.nan)


class Word(NamedTuple):
    """One word's row. `independent` counts what its standard error rests on."""

    name: str
    accuracy: float
    trials: int
    sem: float
    independent: int
    people: Group


def _tests(cell: Cell) -> Iterator[tuple[Test, dict[str, np.ndarray]]]:
    """Each language's test, and the totals of those who took it."""
    for language, (_, outcome) in cell.parts.items():
        checkpoint()
        if "pairs" in outcome.totals and (test := cell.design.material(language).test):
            yield test, outcome.totals


def _natural(*names: str) -> list[tuple[int, str]]:
    """A sort key that puts "word 2" before "word 10"."""
    return [(len(name), name) for name in names]


def _bare(item: str) -> str:
    return re.sub(r"[\s-]|\.(wav|mp3|ogg|aiff?|flac)$", "", item)


def _matches(items: Iterable[str], words: Iterable[str]) -> dict[str, str]:
    """The test's word for each of people's items that has one. Case counts only where words differ by it."""
    exact = {_bare(word): word for word in words}
    cases = Counter(map(str.casefold, exact))
    folded = {bare.casefold(): word for bare, word in exact.items() if cases[bare.casefold()] == 1}
    return {item: word for item in items if (word := exact.get(_bare(item)) or folded.get(_bare(item).casefold()))}


def _sums_by_word(cell: Cell) -> dict[str, list[np.ndarray]]:
    """For each language that tests a word: the sum t of its scores, their number n, and the choice rule's four sums."""
    found = defaultdict(list)
    for test, totals in _tests(cell):
        asked = test.pairs[:, 0]
        sums = np.vstack([*(np.bincount(asked, row, len(test.items)) for row in totals["pairs"]), totals["words"]])
        for word in set(asked.tolist()):
            found[test.names[word]].append(sums[:, word])
    return found


def _word(name: str, languages: list[np.ndarray], people: Group) -> Word:
    """As for a condition, the clusters are the languages; or the participants, if all heard the same."""
    t, n, tt, tn, nn, scored = np.transpose(languages)
    if not (trials := int(n.sum())):
        return Word(name, math.nan, 0, math.nan, 0, people)
    if (clusters := int(np.count_nonzero(n))) > 1:
        squares = t @ t, t @ n, n @ n
    else:
        squares, clusters = (tt.sum(), tn.sum(), nn.sum()), int(scored.sum())
    mean = t.sum() / trials
    residual = squares[0] - 2 * mean * squares[1] + mean**2 * squares[2]
    residual = residual if residual > 1e-12 * squares[0] else 0  # what is left of two equal sums
    return Word(name, mean, trials, clustered_sem(residual, clusters, trials), clusters, people)


def _words(results: Results, cell: Cell) -> list[Word]:
    group, sums = results.group(cell.condition), _sums_by_word(cell)
    items = group.items if group else {}
    answers = defaultdict[str, list[Answer]](list)
    for item, word in _matches(items, sums).items():  # a table may spell one word in several ways
        answers[word] += items[item]
    people = {word: Group.of(some) for word, some in answers.items()}
    return [_word(name, sums[name], people.get(name, NOBODY)) for name in sorted(sums, key=_natural)]


def notes(results: Results) -> list[str]:
    """On listed pairs with units that the stream lacks, and on people's items that the test lacks."""
    novel: set[str] = set()
    strays: set[str] = set()
    for cell in {cell.condition: cell for cell in results.cells if cell.tested}.values():
        if cell.design.testing.typed and (test := cell.design.material(0).test):
            novel.update(test.novel)
        if (group := results.group(cell.condition)) and group.items:
            strays |= group.items.keys() - _matches(group.items, _sums_by_word(cell)).keys()
    remarks = {
        "The test has units that the stream lacks": novel,
        "People's items that are no word of the test are left out by item": strays,
    }
    return [f"{remark}: {listing(sorted(names))}." for remark, names in remarks.items() if names]


def pairs(results: Results) -> Table:
    rows = []
    for cell in results.cells:
        sums: dict[tuple[str, str, str], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for test, totals in _tests(cell):
            for (word, foil), kind, total, n in zip(test.pairs.tolist(), test.kinds, *totals["pairs"].tolist()):
                entry = sums[test.names[word], test.names[foil], kind]
                entry[0] += total
                entry[1] += n
        for names in sorted(sums, key=lambda names: _natural(*names)):
            total, n = sums[names]
            scores = {"accuracy": total / n if n else math.nan, "trials": int(n)}
            rows.append(place(cell) | dict(zip(("word", "foil", "kind"), names)) | scores)
    return table(rows)


def words(results: Results) -> Table:
    rows = (
        place(cell)
        | {"word": word.name, "accuracy": word.accuracy, "trials": word.trials, "human": word.people.mean}
        | {"sem": word.sem, "human_sem": word.people.sem}
        for cell in results.cells
        for word in _words(results, cell)
    )
    return filled(table(rows), "human", "human_sem")


def _fit(words: list[Word]) -> dict[str, float]:
    fit = score((word.accuracy for word in words), (word.people.mean for word in words))
    return {"words": sum(word.people is not NOBODY for word in words)} | fit._asdict()


def scores(results: Results) -> Table:
    compared = (cell for cell in results.cells if cell.tested and results.group(cell.condition))
    return table(place(cell) | _fit(_words(results, cell)) for cell in compared)


def by_word(condition: Condition, results: Results, models: list[Model]) -> Figure:
    found = [(cell.model, words) for cell in results.at(condition, models) if (words := _words(results, cell))]
    names = list(dict.fromkeys(word.name for _, words in found for word in words))
    across, series, fits = {name: at for at, name in enumerate(names)}, [], list[tuple[str, str]]()
    for at, (model, words) in enumerate(found):
        x = np.array([across[word.name] for word in words])
        if (fit := _fit(words))["words"]:
            if not fits:
                series.append(people_points(results.study, x, [word.people for word in words]))
            fits.append((model.caption, fit_text(fit["r"], fit["rmse"], fit["words"])))
        x = x + aside(at, len(found), bool(fits))
        y, spread = np.array([(word.accuracy, margin(word.sem, word.independent)) for word in words]).T
        series.append(Series(x, y, style="points", spread=spread, **look(results.study, model)))
    lines = fit_lines(fits, 70)
    axes = Axis.of(names, "Word", most=12), accuracy_axis(series, len(lines))
    return Figure([Panel(series, *axes, condition.caption, "\n".join(lines), chance=0.5)])
