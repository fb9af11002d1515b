"""The open study, with its undo history."""

import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.errors import InputError
from core.study.files import with_needed_files
from core.study.study import Study

HISTORY = 200
GESTURE = 1.0  # seconds within which changes to one setting are undone together


class Document(QObject):
    changed = Signal()
    opened = Signal()  # a whole other study; sent before `changed`

    def __init__(self, study: Study, parent: QObject) -> None:
        super().__init__(parent)
        self.open(study, None, "study")

    def open(self, study: Study, path: Path | None, name: str, saved: bool = True, text: str = "") -> None:
        """`path` is where Save writes: None for a bundled study. `text` is its file's, as last read or written."""
        self.study, self.path, self.name, self.text = study, path, name, text
        self.saved = study if saved else None
        self.past: list[Study] = []
        self.future: list[Study] = []
        self._gesture: tuple[object, float] = (None, 0)
        self.opened.emit()
        self.changed.emit()

    @property
    def modified(self) -> bool:
        return self.study != self.saved

    def mark_saved(self, study: Study, stored: Study, path: Path, text: str) -> None:
        """`stored` is `study` as the file has it: it uses the copies of its data that lie beside it."""
        if self.study is study:
            self.study = stored
        self.saved, self.path, self.name, self.text = stored, path, path.stem, text
        self.changed.emit()

    def reload(self, study: Study, text: str) -> None:
        """Takes up what another program wrote to the study's file. Undo brings back what the window had."""
        self.saved, self.text = study, text
        self.edit(study)
        self.changed.emit()

    def edit(self, study: Study, gesture: object = None) -> None:
        """Quick edits with the same `gesture`, such as a drag, make one step of the history."""
        if study == self.study:
            return
        with suppress(InputError):  # the run then says which file is missing
            study = with_needed_files(study)
        now = time.monotonic()
        if gesture is None or gesture != self._gesture[0] or now - self._gesture[1] > GESTURE:
            self.past = [*self.past[1 - HISTORY :], self.study]
        self.study, self.future, self._gesture = study, [], (gesture, now)
        self.changed.emit()

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, source: list[Study], target: list[Study]) -> None:
        if source:
            target.append(self.study)
            self.study, self._gesture = source.pop(), (None, 0)
            self.changed.emit()
