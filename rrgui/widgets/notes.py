"""A list of notes, each on a line of its own beside the sign of its severity."""

from collections.abc import Iterable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from core.outputs.figure import SKY
from core.outputs.notes import Note
from core.wording import shortened
from rrgui.widgets.theme import ALARM

SIGNS = {"error": ("✖", ALARM), "warning": ("▲", "#C98A00"), "info": ("●", SKY)}  # gravest first


class NoteList(QLabel):
    """Shows the gravest notes first, and takes no room when there are none. Its tooltip has any beyond `most`."""

    def __init__(self, most: int = 12) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.most, self.notes = most, list[Note]()
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        self.setSizePolicy(policy)
        self.hide()

    def show_notes(self, notes: Iterable[Note]) -> None:
        self.notes = sorted(notes, key=lambda note: list(SIGNS).index(note.severity))
        shown = self.notes
        if len(shown) > self.most:
            shown = [
                *shown[: self.most - 1],
                Note(f"{len(shown) - self.most + 1} more: point here to read them.", "info"),
            ]
        self.setText(_html(shown))
        self.setToolTip(_html(self.notes[:40]) if len(self.notes) > self.most else "")
        if not self.notes or self.parentWidget():
            self.setVisible(bool(self.notes))

    def plain_text(self) -> str:
        return "\n".join(note.text for note in self.notes)


def _html(notes: list[Note]) -> str:
    row = "<tr><td style='color: {1}'>{0}&nbsp;</td><td>{2}</td></tr>"
    rows = (row.format(*SIGNS[note.severity], escape(shortened(note.text, 600))) for note in notes)
    return f"<table cellspacing=1>{''.join(rows)}</table>"
