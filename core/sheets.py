"""Tables and figures as plain data, described once for the screen and for files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Table = dict[str, np.ndarray]
TEXT = np.dtypes.StringDType()

# Okabe & Ito's palette, which people with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY = "#8C8C8C"
INK = "ink"  # the colour of text, whatever the background
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY)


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


def rounded(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 999 else f"{value:,.0f}"


def size(of: Table) -> int:
    return len(next(iter(of.values()), ()))


@dataclass(frozen=True, eq=False)
class Series:
    x: Any
    y: Any
    label: str = ""  # in the legend
    colour: str = BLUE
    style: Literal["line", "joined", "points", "dots", "bars", "guide"] = "line"  # bars run from 0 to x, at height y
    spread: Any = None  # either side of y: a band around a line, error bars on points
    dashed: bool = False  # and hollow points
    targets: Sequence[Any] | None = None  # what a click on each point means


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Sequence[tuple[float, str]] | None = None
    hidden: bool = False

    @classmethod
    def of(cls, names: Sequence[str], label: str = "", downward: bool = False, most: int = 40) -> "Axis":
        """Categories at 0, 1, 2 …, of which at most `most` are named."""
        ends = (-0.5, max(len(names), 1) - 0.5)
        ticks = [(at, name if len(name) <= 32 else name[:31] + "…") for at, name in enumerate(names) if name]
        return cls(label, ends[::-1] if downward else ends, ticks[:: -(-max(len(names), 1) // most)])


@dataclass(frozen=True, eq=False)
class Heat:
    values: np.ndarray  # by x, then y
    label: str
    targets: Sequence[Any]  # in the order of values.ravel()

    @property
    def limits(self) -> tuple[float, float]:
        known = self.values[~np.isnan(self.values)]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        return low, high if high > low else low + 1


@dataclass(frozen=True, eq=False)
class Panel:
    series: Sequence[Series] = ()
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    title: str = ""
    note: str = ""  # lines of small text in a corner
    chance: float | None = None  # a dotted horizontal line
    words: Sequence[tuple[float, float, str]] = ()  # text hanging from a point
    heat: Heat | None = None

    @property
    def note_on_top(self) -> bool:
        """Whether the upper right corner is the emptier one."""
        if not self.y.limits:
            return False
        low, high = self.y.limits
        right = np.concatenate([np.asarray(s.y, float)[len(s.y) // 2 :] for s in self.series] + [[]])
        return bool((right < low + 0.13 * (high - low)).sum() > (right > high - 0.2 * (high - low)).sum())


@dataclass(frozen=True, eq=False)
class Figure:
    panels: Sequence[Panel]
    columns: int = 3

    def legend(self) -> list[Series]:
        return list({s.label: s for panel in self.panels for s in panel.series if s.label}.values())


@dataclass(frozen=True)
class Sheet:
    """A table or a figure that is made when someone asks for it."""

    title: str
    make: Callable[[], Any]


@dataclass
class Report:
    """Sheets by the name of their file."""

    tables: dict[str, Sheet] = field(default_factory=dict)
    figures: dict[str, Sheet] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __or__(self, other: "Report") -> "Report":
        return Report(self.tables | other.tables, self.figures | other.figures, self.notes + other.notes)
