"""Colours that follow the light or dark scheme, and small widgets with one look."""

import html
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPalette, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from core.sheets import BLUE, GREEN, INK, VERMILION

T = TypeVar("T")
PAPER = "paper"
TONES = {"good": GREEN, "bad": VERMILION, "plain": INK}
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def colour(name: str, opacity: float = 1) -> QColor:
    palette = QApplication.palette()
    if name in (INK, PAPER):
        found = palette.color(QPalette.ColorRole.Text if name == INK else QPalette.ColorRole.Base)
    else:
        found = QColor(name)
        if name == BLUE and palette.base().color().lightness() < 128:
            found = found.lighter(122)
    found.setAlphaF(opacity)
    return found


def pen(name: str, width: float = 1, opacity: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour(name, opacity), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.BevelJoin)


def font(scale: float = 1, bold: bool = False) -> QFont:
    found = QApplication.font()
    found.setPointSizeF(found.pointSizeF() * scale)
    found.setBold(bold)
    return found


def configured(thing: T, **properties: Any) -> T:
    """Sets Qt properties. Constructors take them too, but PySide's stubs do not know the inherited ones."""
    for name, value in properties.items():
        getattr(thing, f"set{name[0].upper()}{name[1:]}")(value)
    return thing


def tip(text: str) -> str:
    """A tooltip that wraps, and in which the user's text stays text."""
    return f"<p>{html.escape(text)}</p>" if text else ""


class Note(QLabel):
    """Plain, wrapping text that takes no room when empty."""

    def __init__(self, text: str = "") -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        self.setSizePolicy(policy)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.say(text)

    def say(self, text: object = "", bad: bool = False) -> None:
        text = str(text or "")
        if bad != self.property("bad"):
            self.setProperty("bad", bad)
            palette = QPalette()
            if bad:
                palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(VERMILION))
            self.setPalette(palette)
        self.setText(text if len(text) < 900 else text[:900] + " …")
        if not text:
            self.hide()
        elif self.parentWidget():
            self.show()


class Choice(QComboBox):
    """A drop-down list that a click gives no focus, so that Space still plays, and that the wheel scrolls past."""

    def __init__(self, name: str, chosen: Callable[[Any], object]) -> None:
        super().__init__()
        configured(self, accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus, maxVisibleItems=24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.options: dict = {}
        self.activated.connect(lambda at: chosen(list(self.options)[at]))

    def offer(self, options: dict, current: object) -> None:
        """Values with their names. Shows `current` if it is among them, or else the first."""
        if list(options.items()) != list(self.options.items()):
            self.options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 500))
        self.setCurrentIndex(list(options).index(current) if current in options else 0)

    @property
    def value(self) -> Any:
        return list(self.options)[self.currentIndex()] if self.options else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Tick(QCheckBox):
    def __init__(self, name: str, enter: Callable[[bool], object]) -> None:
        super().__init__()
        configured(self, accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: enter(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Fusion's own outline is lost on a dark background."""
        super().paintEvent(event)
        option = QStyleOptionButton()
        self.initStyleOption(option)
        with QPainter(self) as painter:
            painter.setPen(colour(INK, 0.3))
            painter.drawRect(
                self.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, self).adjusted(0, 0, -1, -1)
            )


def button(text: str, help: str, clicked: Callable[[], object] | None = None) -> QPushButton:
    made = configured(
        QPushButton(text), toolTip=tip(help), accessibleDescription=help, focusPolicy=Qt.FocusPolicy.TabFocus
    )
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def box(*parts: Part, across: bool = False, margin: int = 0, spacing: int = 6) -> QHBoxLayout | QVBoxLayout:
    """A part may come with a stretch factor; None is a spring."""
    layout = QHBoxLayout() if across else QVBoxLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, spacing: int = 6) -> QLayout:
    return box(*parts, across=True, spacing=spacing)


def tabbed(name: str, pages: dict[str, QWidget], below: bool = False) -> QTabWidget:
    side = QTabWidget.TabPosition.South if below else QTabWidget.TabPosition.North
    tabs = QTabWidget(documentMode=True, tabPosition=side)
    configured(tabs.tabBar(), focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName=name)
    tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget
