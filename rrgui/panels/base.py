"""What the panels have in common."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QLayout, QScrollArea

from rrgui.session import Session
from rrgui.views.style import configured, holding

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"


class Panel(QScrollArea):
    """Shows its part of the study whenever that may have changed and it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        configured(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.session = session
        for signal in (session.changed, session.preview_changed):
            signal.connect(self.refresh)

    def hold(self, layout: QLayout) -> None:
        layout.setContentsMargins(8, 8, 8, 8)
        self.setWidget(holding(layout))

    def refresh(self) -> None:
        if self.isVisible():
            self.catch_up()

    def showEvent(self, _: QShowEvent) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        raise NotImplementedError

    def problem(self, section: str) -> object:
        error = self.session.problem
        return error if error and error.section == section else ""

    def ask_file(self, title: str, kinds: str = "") -> Path | None:
        name = QFileDialog.getOpenFileName(self, title, "", kinds)[0]
        return Path(name) if name else None
