"""The tables that any model gives."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from core.models.base import Memory, ranked
from core.results import Cell, Results
from core.sheets import Table, stacked, table
from core.work import checkpoint

LISTED_LANGUAGES = 16  # in the memory table, where every language has words of its own


def place(cell: Cell) -> dict[str, Any]:
    """The columns that say which cell a row belongs to."""
    condition = cell.condition
    where = {"experiment": condition.experiment, "condition": condition.value} if condition.experiment else {}
    return {"model": cell.model.called} | where


def participants(results: Results) -> Table:
    return stacked(place(cell) | cell.each for cell in results.cells if cell.n)


def conditions(results: Results) -> Table:
    rows = []
    for cell in results.cells:
        group = results.group(cell.condition) if cell.tested else None
        rows.append(
            {"model": cell.model.called, "experiment": cell.condition.experiment, "condition": cell.condition.value}
            | {"accuracy": cell.mean(), "sem": cell.sem, "human": group.mean if group else math.nan}
            | {
                "human_sem": group.sem if group else math.nan,
                "participants": cell.n,
                "scored": cell.scored,
                "guessed": cell.mean("guessed"),
            }
            | {"memory_size": cell.mean("memory_size"), "trials_to_criterion": cell.trials_to_criterion}
        )
    return filled(table(rows), "human_sem", "guessed", "memory_size", "trials_to_criterion")


def filled(of: Table, *optional: str) -> Table:
    """Without those of the optional columns that are empty."""
    return {name: values for name, values in of.items() if name not in optional or not np.isnan(values).all()}


def scores(results: Results) -> Table:
    rows = (
        {"model": model.called, "experiment": name}
        | results.score(model, [name])._asdict()
        | {"published_r": model.published_r.get(name, math.nan)}
        for model in results.study.models
        for name in results.compared
    )
    return filled(table(rows), "published_r")


def comparison(results: Results) -> Table:
    """A row for each model that has finished, like Table 1 of the R&R paper."""
    rows = []
    for model in results.study.models:
        if all(cell.n == cell.wanted for cell in results.of(model)):
            row: dict[str, Any] = {"model": model.called, "rmse": results.score(model).rmse}
            for name in results.compared if len(results.study.conditions) > 1 else ():
                r, rmse = results.score(model, [name])
                row |= {
                    f"r_{name}": r,
                    f"published_{name}": model.published_r.get(name, math.nan),
                    f"rmse_{name}": rmse,
                }
            rows.append(row)
    found = table(rows)
    return filled(found, *(name for name in found if name.startswith("published")))


def mean_memories(cell: Cell) -> Iterator[dict[str, Any]]:
    """The mean memory of all the participants or, if every language has its own words, of each language's."""
    tables = []
    for language, (who, outcome) in cell.parts.items():
        checkpoint()
        if not outcome.memory:
            return
        material = cell.design.material(language)
        own_words = material.lexicon and material.lexicon.generated
        if own_words and language >= LISTED_LANGUAGES:
            return
        segments, totals = outcome.memory
        found = ranked(material, Memory(segments, totals / (len(who) if own_words else cell.n)), "mean_count")
        if own_words:
            yield {"language": language + 1} | found
        else:
            tables.append(found)
    if len(tables) > 1:
        rows = stacked(tables)
        _, first, which = np.unique(rows["segment"], return_index=True, return_inverse=True)
        means = np.bincount(which, rows["mean_count"], len(first))
        order = np.argsort(-means, kind="stable")
        tables = [{name: values[first[order]] for name, values in rows.items()} | {"mean_count": means[order]}]
    yield from tables


def memory(results: Results) -> Table:
    return stacked(place(cell) | block for cell in results.cells for block in mean_memories(cell))


def people(results: Results) -> Table:
    return stacked(
        {"experiment": experiment, "condition": value, "participant": list(group.names), "accuracy": group.scores}
        for (experiment, value), group in results.people.items()
    )
