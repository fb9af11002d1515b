"""A table is a dict of columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Table = dict[str, np.ndarray]
TEXT = np.dtype(object)  # numpy's own string types hold up every thread while they copy, sort or free a long column


def column(values: Any) -> np.ndarray:
    if not isinstance(values, np.ndarray) and len(values) and isinstance(values[0], str):
        return np.array(values, TEXT)
    return np.asarray(values)


def table(rows: Iterable[Mapping[str, Any]]) -> Table:
    """From rows that all have the same keys."""
    rows = list(rows)
    return {key: column([row[key] for row in rows]) for key in (rows[0] if rows else ())}


def stacked(blocks: Iterable[Mapping[str, Any]]) -> Table:
    """From blocks of columns. A single value fills its block; a column of numbers that a block lacks is empty there."""
    blocks = list(blocks)
    sizes = [max((len(v) for v in block.values() if isinstance(v, list | np.ndarray)), default=1) for block in blocks]
    found = {}
    for key in dict.fromkeys(key for block in blocks for key in block):
        values = [(block.get(key, np.nan), size) for block, size in zip(blocks, sizes) if size]
        parts = [column(v) if isinstance(v, list | np.ndarray) else column([v]).repeat(size) for v, size in values]
        found[key] = np.concatenate(parts) if parts else np.empty(0)
    return found


def size(of: Table) -> int:
    return len(next(iter(of.values()), ()))


def filled(of: Table, *optional: str) -> Table:
    """Without those of the optional columns that are empty."""
    return {name: values for name, values in of.items() if name not in optional or not np.isnan(values).all()}
