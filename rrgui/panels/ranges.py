"""Which settings a fit or a sweep varies, and between what values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from core.errors import InputError
from core.settings import Spec
from core.study.plans import Plan, Range, Sweep
from rrgui.panels.fields import Line, typed_number
from rrgui.widgets.controls import Dropdown, Message, Tick
from rrgui.widgets.layout import box, configured

NONE = ""


def whole_range(key: str, spec: Spec) -> Range:
    assert spec.scale
    return Range(setting=key, low=spec.scale.low, high=spec.scale.high, log=spec.scale.log, steps=15)


class RangesEditor(QWidget):
    """A row for each range, and a spare one for adding another."""

    def __init__(self, apply: Callable[[list[Range]], object], kind: type[Plan]) -> None:
        super().__init__()
        self.apply, self.most = apply, kind.most
        self.columns = {"setting": "Setting", "low": "From", "high": "To", "log": "Log"}
        if kind is Sweep:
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
                ranges[at : at + 1] = [whole_range(value, self.known[value])] if value else []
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
        names = {key: f"Stream: {spec.title}" if "." in key else spec.title for key, spec in known.items()}
        for at, editors in enumerate(self.rows):
            span = ranges[at] if at < len(ranges) else None
            spare = {NONE: "Add a setting …"} if not span else {NONE: "Remove this row"} if len(ranges) > 1 else {}
            editors["setting"].offer(spare | names, span.setting if span else NONE)
            for key, editor in editors.items():
                editor.setVisible(span is not None or (key == "setting" and at < shown))
                if span and key != "setting":
                    editor.show_value(getattr(span, key))
