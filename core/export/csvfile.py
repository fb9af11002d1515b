"""Tidy CSV: UTF-8, one header row, and an empty cell for a missing value."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from core.outputs.table import Table, size
from core.saving import atomic_write
from core.work import checkpoint

BLOCK = 2000
FORMULA = re.compile(r"'*[=+\-@\t\r]")
NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def write_csv(path: Path, table: Table | Iterable[Table]) -> None:
    """A table that is too long to hold may come in blocks."""
    with atomic_write(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer, headed = csv.writer(file, lineterminator="\n"), False
        for block in [table] if isinstance(table, dict) else table:
            if not headed:
                writer.writerow(map(_as_text, block))
                headed = True
            for first in range(0, size(block), BLOCK):
                checkpoint()
                writer.writerows(zip(*(_cells(values[first : first + BLOCK]) for values in block.values())))


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def _cells(values: np.ndarray) -> list:
    if values.dtype.kind in "iu":
        return values.tolist()
    if values.dtype.kind == "b":
        return np.where(values, "TRUE", "FALSE").tolist()
    if values.dtype.kind == "f":  # most columns repeat a few values, and formatting one is the slow part
        distinct, which = np.unique(values, return_inverse=True)
        return np.array(["" if cell != cell else f"{cell:.10g}" for cell in distinct.tolist()], object)[which].tolist()
    cells = values.tolist()
    return list(map({cell: _as_text(cell) for cell in set(cells)}.__getitem__, cells))
