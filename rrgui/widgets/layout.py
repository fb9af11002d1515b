"""Short ways to put widgets together."""

from collections.abc import Mapping
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from rrgui.widgets.scroller import RowScroller

T = TypeVar("T")


def configured(thing: T, **properties: Any) -> T:
    """Sets Qt properties. Constructors take them too, but PySide's stubs do not know the inherited ones."""
    for name, value in properties.items():
        getattr(thing, f"set{name[0].upper()}{name[1:]}")(value)
    return thing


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


def tabbed(name: str, pages: Mapping[str, QWidget], below: bool = False) -> QTabWidget:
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


def split(name: str, sizes: Mapping[QWidget, int], down: bool = False) -> QSplitter:
    """Its position is remembered under `name`."""
    splitter = QSplitter(Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal, childrenCollapsible=False)
    splitter.setObjectName(name)
    for part in sizes:
        splitter.addWidget(part)
    splitter.setSizes(list(sizes.values()))
    return splitter


def scrolling(widget: QWidget, name: str = "") -> QScrollArea:
    """With a name it takes the focus, for a widget that has no control of its own to scroll by."""
    area = configured(RowScroller(), widget=widget, frameShape=QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return configured(
        area, accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus
    )
