"""What the tabs have in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from core.sheets import Report
from rrgui.session import Session


class Tab(QWidget):
    """Works only while it can be seen, and catches up when it is shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self.catch_up()

    def showEvent(self, _: QShowEvent) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        raise NotImplementedError

    def showing(self) -> Report:
        """The figures and tables on screen, for export."""
        raise NotImplementedError
