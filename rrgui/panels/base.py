"""What the panels have in common."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from core.inputs.attachment import Attachment
from core.inputs.finding import natural
from core.study.study import Study
from rrgui.state.session import Session
from rrgui.widgets.dialogs import Browsing, ask_files
from rrgui.widgets.layout import box, holding, scrolling


class SessionView(QWidget):
    """Follows the session only while it can be seen, and catches up when it is shown."""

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


class EditorPanel(SessionView):
    """Shows and edits one part of the study."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.preview_changed.connect(self.refresh)

    def hold(self, layout: QLayout) -> None:
        layout.setContentsMargins(8, 8, 8, 8)
        self.setLayout(box(scrolling(holding(layout))))

    def overridden(self, section: str) -> dict[str, str]:
        return dict.fromkeys(self.session.study.overridden(section), "No effect: the conditions, under Study, set it.")

    def problem(self, section: str) -> object:
        error = self.session.problem
        return error if error and error.section == section else ""


class FilePanel(EditorPanel):
    """A panel whose part can come from a file."""

    question: ClassVar[str]
    kinds: ClassVar[str] = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._opener = session.workers.new("Reading")
        session.document.opened.connect(self._opener.abandon)

    def ask(self) -> None:
        if paths := ask_files(self, self.question, self.kinds):
            self.open(*paths)

    def open(self, *paths: Path) -> None:
        """Takes a file, a folder or several. The study changes only once they are known to be readable."""
        study, Browsing.folder = self.session.study, paths[0].absolute().parent
        in_order = sorted(paths, key=lambda path: natural(str(path)))  # a selection has no order of its own
        self._opener.submit(
            lambda _: self.read(Attachment.read(*in_order), study),
            lambda found: self.session.attempt(partial(self.use, found)),
        )

    @staticmethod
    def read(file: Attachment, study: Study) -> Any:
        """Runs in the background."""
        raise NotImplementedError

    def use(self, found: Any) -> None:
        raise NotImplementedError
