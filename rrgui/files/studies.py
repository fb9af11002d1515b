"""Open, save, recent files, and the question before unsaved changes are lost."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from core.errors import InputError, listing
from core.study import Study
from core.studyfile import bundled, load, save
from rrgui.session import Session

KINDS = "Studies (*.toml)"
RECENT = 8
Button = QMessageBox.StandardButton


def ask_where(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each filter's suffix. It is added if missing, and never replaces a file without asking."""
    typed, kind = QFileDialog.getSaveFileName(parent, title, name, ";;".join(kinds))
    if not typed:
        return None
    path = Path(typed)
    if path.suffix.lower() in kinds.values():
        return path
    path = path.with_name(path.name + kinds.get(kind, next(iter(kinds.values()))))
    return (
        path
        if not path.exists() or ask(parent, f"{path.name} exists. Replace it?", Button.Yes | Button.No) == Button.Yes
        else None
    )


def ask(parent: QWidget, question: str, buttons: Button) -> Button:
    dialog = QMessageBox(QMessageBox.Icon.Question, "rrgui", question, buttons, parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    answer = Button(dialog.exec())
    dialog.deleteLater()
    return answer


def finish_typing() -> None:
    """Makes a field that is being typed in enter its value."""
    if field := QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()


class Studies(QObject):
    def __init__(self, window: QWidget, session: Session, preferences: QSettings) -> None:
        super().__init__(window)
        self.window, self.session, self.preferences = window, session, preferences
        self.document, self._opener = session.document, session.workers.new("Opening")

    @property
    def recent(self) -> list[str]:
        return [name for name in str(self.preferences.value("recent", "")).split("\n") if name]

    def _remember(self, path: Path) -> None:
        self.preferences.setValue(
            "recent", "\n".join(list(dict.fromkeys([str(path.resolve()), *self.recent]))[:RECENT])
        )

    def may_discard(self) -> bool:
        finish_typing()
        fitting = any(worker.task == "Fitting" for worker in self.session.workers.active)
        if fitting and ask(self.window, "A fit is still running. Give it up?", Button.Yes | Button.No) != Button.Yes:
            return False
        if not self.document.modified:
            return True
        answer = ask(
            self.window, f"Save the changes to “{self.document.name}”?", Button.Save | Button.Discard | Button.Cancel
        )
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def new(self) -> None:
        if self.may_discard():
            self.document.open(Study.parse({"models": [{"name": "rr"}]}), None, "study")

    def ask_open(self) -> None:
        if name := QFileDialog.getOpenFileName(self.window, "Open a study", "", KINDS)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """A study that cannot be read leaves the open one as it is."""
        self._opener.submit(lambda _: load(path), partial(self._replace, path))

    def _replace(self, path: Path, study: Study) -> None:
        saved = self.document.saved
        if self.may_discard():
            if saved is not self.document.saved and self.document.path == path:
                return  # it was saved just now, over what had been read
            self.adopt(path, study)

    def adopt(self, path: Path, study: Study) -> None:
        own = path not in bundled().values()
        self.document.open(study, path if own else None, path.stem)
        if own:
            self._remember(path)

    def save(self) -> bool:
        return self.save_to(self.document.path) if self.document.path else self.save_as()

    def save_as(self) -> bool:
        path = ask_where(
            self.window, "Save the study", str(self.document.path or f"{self.document.name}.toml"), {KINDS: ".toml"}
        )
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        finish_typing()
        try:
            self.session.reread()
            copies = [copy.name for copy in save(self.document.study, path)]
            self.document.mark_saved(load(path), path)
        except InputError as error:
            self.session.workers.failed.emit(error)
            return False
        self._remember(path)
        self.session.said.emit(
            f"Saved {path}" + f". From now on it uses its own copy of {listing(copies)}" * bool(copies)
        )
        return True
