"""Notices when what is on screen has waited too long for its replacement."""

from PySide6.QtCore import QObject, QTimer, Signal

GRACE = 300  # milliseconds for which an outdated picture may pass for current


class Lag(QObject):
    """Becomes `late` when something is expected and nothing is delivered in time."""

    changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.late = False
        self._clock = QTimer(self, singleShot=True, interval=GRACE)
        self._clock.timeout.connect(lambda: self._set(True))

    def expect(self) -> None:
        """Starts the clock, unless an earlier delivery is still awaited."""
        if not self.late and not self._clock.isActive():
            self._clock.start()

    def delivered(self, more: bool) -> None:
        """Stops the clock, or starts it afresh if there is `more` to come."""
        if more:
            self._clock.start()
        else:
            self._clock.stop()
        self._set(False)

    def _set(self, late: bool) -> None:
        if late != self.late:
            self.late = late
            self.changed.emit(late)
