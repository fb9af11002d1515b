"""A first choice of columns for a table, by their names and what they hold. What is in doubt is left to the user."""

import numpy as np

from core.people.cells import Column, is_text
from core.people.names import by_ending, response_beside, usual
from core.people.scores import holds_positions
from core.people.table import ResultsTable


def guess_columns(table: ResultsTable) -> dict[str, str]:
    """Settings of `[people]`, each with the name of a column."""
    rows = ~table.is_header

    def filled(names: list[str], rows: np.ndarray) -> list[str]:
        return [name for name in names[:12] if not table.column(name).missing[rows].all()]

    marked = [
        name for name in filled(usual("score", table.names), rows) if _holds_scores(table, table.column(name), rows)
    ]
    built = by_ending("score", marked)
    found = {"score": built[0] if len(built) == 1 else next((name for name in marked if name not in built), "")}
    if not marked:
        keyed = usual("answer", table.names) + [name for name in table.names if name.casefold() == "correct"]
        answers = filled(keyed, rows) or filled(usual("item", table.names), rows)
        if answers:
            asked = rows & ~table.column(answers[0]).missing
            if len(responses := filled(response_beside(answers[0], table.names), asked)) == 1:
                found |= {"response": responses[0], "answer": answers[0]}
    if basis := found["score"] or found.get("answer"):
        rows = rows & ~table.column(basis).missing
    for key in ("participant", "condition", "experiment", "item", "foil", "length", "trials", "n", "sd"):
        columns = [table.column(name) for name in usual(key, table.names)]
        fitting = [column.name for column in columns if not column.empty[rows].all()]
        found[key] = next(iter(fitting), "")
    for key in ("length", "trials", "n", "sd"):
        if table.column(found[key]).map(is_text)[rows].any():
            found[key] = ""
    if np.isin(table.column(found["score"]).numbers[rows], (0, 1)).all() or not found["score"]:
        found["trials"] = ""  # beside single trials, such a column only numbers them
    return found


def _holds_scores(table: ResultsTable, column: Column, rows: np.ndarray) -> bool:
    """A column called "correct" may instead hold the right key, or the word's position."""
    given = rows & ~column.missing
    positions = column.name.casefold() == "correct" and set(column.found(given)) == {"1", "2"}
    worded = 2 * column.map(is_text)[given].sum() > given.sum()
    others = response_beside(column.name, table.names)
    return not (positions or holds_positions(table, column, rows) or (worded and others))
