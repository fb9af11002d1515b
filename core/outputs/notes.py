"""Remarks on an input or a result."""

from typing import Literal, NamedTuple

Severity = Literal["info", "warning", "error"]


class Note(NamedTuple):
    """One remark: "info" says what was done, "warning" what may mislead, and "error" what stops the work."""

    text: str
    severity: Severity = "warning"

    def __str__(self) -> str:
        """The note as a line of notes.txt or of the terminal."""
        return self.text if self.severity == "info" else f"{self.severity.capitalize()}: {self.text}"
