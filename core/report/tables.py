"""The tables that any model gives."""

import math
from typing import Any

from core.outputs.table import Table, filled, stacked, table
from core.running.cell import Cell
from core.running.results import Results


def place(cell: Cell) -> dict[str, Any]:
    """The columns that say which cell a row belongs to."""
    condition = cell.condition
    where = {"experiment": condition.experiment, "condition": condition.value} if condition.experiment else {}
    return {"model": cell.model.id} | where


def participants(results: Results) -> Table:
    return stacked(place(cell) | cell.each for cell in results.cells if cell.n)


def conditions(results: Results) -> Table:
    rows = []
    for cell in results.cells:
        group = results.group(cell.condition) if cell.tested else None
        rows.append(
            {
                "model": cell.model.id,
                "experiment": cell.condition.experiment,
                "condition": cell.condition.value,
                "accuracy": cell.mean(),
                "sem": cell.sem,
                "human": group.mean if group else math.nan,
                "human_sem": group.sem if group else math.nan,
                "participants": cell.n,
                "scored": cell.scored,
                "guessed": cell.mean("guessed"),
                "memory_size": cell.mean("memory_size"),
                "trials_to_criterion": cell.trials_to_criterion,
            }
        )
    return filled(table(rows), "human_sem", "guessed", "memory_size", "trials_to_criterion")


def scores(results: Results) -> Table:
    rows = (
        {"model": model.id, "experiment": name}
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
        if all(cell.finished for cell in results.of(model)):
            row: dict[str, Any] = {"model": model.id, "rmse": results.score(model).rmse}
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


def people(results: Results) -> Table:
    return stacked(
        {
            "experiment": experiment,
            "condition": value,
            "participant": list(group.scores),
            "accuracy": list(group.scores.values()),
        }
        for (experiment, value), group in results.people.items()
    )
