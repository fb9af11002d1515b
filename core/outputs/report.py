"""The tables and figures that some result has to offer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from core.outputs.figure import Figure
from core.outputs.notes import Note
from core.outputs.table import Table


class Origin(NamedTuple):
    """What a report was made from, for captions, the methods paragraph and the names of models."""

    result: Any  # of a run or an analysis; it has the `study`
    watched: Any = None  # the participant whom the figures of one condition or one learner are about


@dataclass(frozen=True)
class ReportItem:
    """A table or a figure that is made when someone asks for it."""

    title: str
    make: Callable[[], Any]
    hint: str = ""  # what can be done with it in the window
    origin: Origin | None = None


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

    def made_from(self, result: Any, watched: Any = None) -> "Report":
        """The same report, whose tables and figures know their origin."""
        tables, figures = (
            {name: replace(item, origin=Origin(result, watched)) for name, item in items.items()}
            for items in (self.tables, self.figures)
        )
        return replace(self, tables=tables, figures=figures)

    def __or__(self, other: "Report") -> "Report":
        return Report(
            self.tables | other.tables, self.figures | other.figures, self.notes + other.notes, self.texts | other.texts
        )
