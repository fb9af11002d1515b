"""Which settings a fit or a sweep varies, and between what values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from core.errors import InputError
from core.settings import Spec
from core.study.paths import IN_RANGES, SettingPath
from core.study.plans import Range
from rrgui.panels.fields import Line
from rrgui.panels.numbers import typed_number
from rrgui.widgets.controls import Dropdown, Message, Tick
from rrgui.widgets.layout import box, configured

NONE = ""


class RangesEditor(QWidget):
    """A row for each range, and a spare one for adding another."""

    def __init__(self, apply: Callable[[list[Range]], object], most: int, steps: bool = False, fewest: int = 1) -> None:
        super().__init__()
        self.apply, self.most, self.fewest = apply, most, fewest
        self.columns = {"setting": "Setting", "low": "From", "high": "To", "log": "Log"}
        if steps:
            self.columns["steps"] = "Steps"
        self.ranges: Sequence[Range] = ()
        self.known: dict[str, Spec] = {}
        self.rows: list[dict[str, Any]] = []
        self.grid, self.trouble = configured(QGridLayout(), verticalSpacing=2), Message()
        self.grid.setColumnStretch(0, 1)
        for at, title in enumerate(self.columns.values()):
            self.grid.addWidget(QLabel(title), 0, at)
        self.setLayout(box(self.grid, self.trouble, None))

    def _add_row(self) -> None:
        editors: dict[str, Any] = {}
        for place, (key, title) in enumerate(self.columns.items()):
            editors[key] = {"setting": Dropdown, "log": Tick}.get(key, Line)(
                title, partial(self._enter, len(self.rows), key)
            )
            if isinstance(editors[key], Line):
                editors[key].setFixedWidth(66)
            self.grid.addWidget(editors[key], len(self.rows) + 1, place)
        self.rows.append(editors)

    def _enter(self, at: int, key: str, value: Any) -> None:
        ranges = list(self.ranges)
        try:
            if key == "setting":
                ranges[at : at + 1] = [Range.over(value, self.known[value])] if value in self.known else []
            elif at < len(ranges):
                ranges[at] = ranges[at].replace(**{key: value if key == "log" else typed_number(value, key == "steps")})
            self.apply(ranges)
        except InputError as error:
            self.show_ranges(self.ranges, self.known)
            self.trouble.say(error, bad=True)

    def show_ranges(self, ranges: Sequence[Range], known: dict[str, Spec]) -> None:
        self.ranges, self.known, shown = ranges, known, len(ranges) + (len(ranges) < self.most)
        self.trouble.say()
        while len(self.rows) < shown:
            self._add_row()
        names = {key: _title(key, spec) for key, spec in known.items()}
        for at, editors in enumerate(self.rows):
            span = ranges[at] if at < len(ranges) else None
            spare = (
                {NONE: "Add a setting …"}
                if not span
                else {NONE: "Remove this row"}
                if len(ranges) > self.fewest
                else {}
            )
            own = {span.name: span.name} if span and span.name not in names else {}  # which cannot be varied now
            editors["setting"].offer(spare | own | names, span.name if span else NONE)
            for key, editor in editors.items():
                editor.setVisible(span is not None or (key == "setting" and at < shown))
                if span and key != "setting":
                    editor.show_value(getattr(span, key))


def _title(name: str, spec: Spec) -> str:
    section = SettingPath.parse(name, IN_RANGES).section
    return spec.title if section == "model" else f"{section.capitalize()}: {spec.title}"
