"""The tables and figures that some result has to offer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from core.outputs.figure import Figure
from core.outputs.notes import Note
from core.outputs.table import Table


@dataclass(frozen=True)
class ReportItem:
    """A table or a figure that is made when someone asks for it."""

    title: str
    make: Callable[[], Any]
    hint: str = ""  # what can be done with it in the window


@dataclass
class Report:
    """Tables and figures by the name of their file, and notes on them."""

    tables: dict[str, ReportItem] = field(default_factory=dict)
    figures: dict[str, ReportItem] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    texts: dict[str, ReportItem] = field(default_factory=dict)  # for .txt files; each makes its text in pieces

    def add_table(self, name: str, title: str, make: Callable[..., Table], *arguments: Any) -> None:
        self.tables[name] = ReportItem(title, partial(make, *arguments))

    def add_figure(self, name: str, title: str, make: Callable[..., Figure], *arguments: Any, hint: str = "") -> None:
        self.figures[name] = ReportItem(title, partial(make, *arguments), hint)

    def __or__(self, other: "Report") -> "Report":
        return Report(
            self.tables | other.tables, self.figures | other.figures, self.notes + other.notes, self.texts | other.texts
        )
