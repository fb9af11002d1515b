"""The tables and figures that some result has to offer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from core.outputs.notes import Note


@dataclass(frozen=True)
class ReportItem:
    """A table or a figure that is made when someone asks for it."""

    title: str
    make: Callable[[], Any]


@dataclass
class Report:
    """Sheets by the name of their file."""

    tables: dict[str, ReportItem] = field(default_factory=dict)
    figures: dict[str, ReportItem] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def __or__(self, other: "Report") -> "Report":
        return Report(self.tables | other.tables, self.figures | other.figures, self.notes + other.notes)
