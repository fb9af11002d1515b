"""Play, pause, step, jump and scrub through a trace."""

import time

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QSlider, QSpinBox, QWidget

from core.models.trace import Trace
from core.settings import Scale
from core.wording import rounded
from rrgui.widgets.controls import Dropdown, Tick, button, tip
from rrgui.widgets.layout import box, configured, row

FASTEST = 1.5  # seconds for the whole run
NOTCHES = 100_000


class Transport(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__(enabled=False)
        self.trace: Trace | None = None
        self.step, self.rate = 0, 4.0  # rate: moves in a second
        self._due = self._clock = 0.0
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.play = button("Play", "Play or pause (Space).", self.toggle)
        self.play.setFixedWidth(70)
        keys = [
            button("⇤", "To the start (Home).", lambda: self.move_by(-np.inf)),
            button("◂", "A step back (Left).", lambda: self.move_by(-1)),
            button("▸", "A step forward (Right).", lambda: self.move_by(1)),
            button("⇥", "To the end (End).", lambda: self.move_by(np.inf)),
            button("◂◂", "Jump back (Shift+Left).", lambda: self.jump(-1)),
            button("▸▸", "Jump forward (Shift+Right).", lambda: self.jump(1)),
        ]
        for key in keys:
            key.setFixedWidth(32)
            key.setAccessibleName(key.accessibleDescription())
            key.setAutoRepeat(True)
        self.landmark = Dropdown("What to jump to", lambda _: self._pace())
        self.landmark.setMinimumContentsLength(17)
        self.landmark.setToolTip(tip("What the jump buttons go to."))
        self.skip = configured(Tick("Play only these", lambda _: self._pace()), text="Play only these")
        self.skip.setToolTip(tip("Playback goes from one to the next, and skips the steps between."))
        self.speed = configured(
            QSlider(Qt.Orientation.Horizontal), maximum=200, accessibleName="Speed", minimumWidth=70, maximumWidth=160
        )
        self.speed.valueChanged.connect(self._set_rate)
        self.scrubber = configured(
            QSlider(Qt.Orientation.Horizontal), maximum=NOTCHES, pageStep=NOTCHES // 20, singleStep=NOTCHES // 500
        )
        self.scrubber.setAccessibleName("Position in the run")
        self.scrubber.valueChanged.connect(lambda notch: self.go(round(notch / NOTCHES * self.steps)))
        for slider in (self.speed, self.scrubber):
            slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.place = configured(
            QSpinBox(), keyboardTracking=False, groupSeparatorShown=True, accessibleName="Go to", minimumWidth=130
        )
        self.place.valueChanged.connect(lambda at: self.go(self.trace.step_at(at) if self.trace else 0))
        self.place.editingFinished.connect(self.place.clearFocus)
        self.total, self.pace = QLabel(), configured(QLabel(), minimumWidth=70)
        buttons = row(*keys[:2], self.play, *keys[2:4], spacing=3)
        jumps = row(keys[4], self.landmark, keys[5], spacing=3)
        below = row(buttons, jumps, self.skip, None, QLabel("Speed"), (self.speed, 2), self.pace, spacing=12)
        self.setLayout(box(row((self.scrubber, 1), self.place, self.total), below, spacing=4))

    @property
    def steps(self) -> int:
        return self.trace.steps if self.trace else 0

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def load(self, trace: Trace | None) -> None:
        """Stays at the same time, or at the end, so that a change of settings shows its effect there."""
        before, self.trace = self.trace, trace
        self.setEnabled(trace is not None)
        if trace is None:
            self.step = 0
            self.scrubber.setValue(0)
            self.place.clear()
            self.total.clear()
            return
        step = 0
        if before and list(before.landmarks) == list(trace.landmarks):
            if self.step:
                step = trace.steps if self.step == before.steps else trace.step_at(before.time(self.step))
        else:
            self.skip.setChecked(trace.skips)
            self.rate = trace.pace
        self.landmark.offer({name: f"Next {name}" for name in trace.landmarks}, self.landmark.value)
        with QSignalBlocker(self.place):
            self.place.setPrefix(f"{trace.clock} ")
            self.place.setMaximum(min(int(trace.time(trace.steps)), 2**31 - 1))
        self.total.setText(f"of {int(trace.time(trace.steps)):,}")
        self._pace()
        self.go(step)

    def _stops(self) -> np.ndarray:
        return self.trace.landmarks[self.landmark.value] if self.trace else np.empty(0, np.int64)

    def _rates(self) -> Scale:
        return Scale(1, max((len(self._stops()) if self.skip.isChecked() else self.steps) / FASTEST, 10), log=True)

    def _pace(self) -> None:
        if self.trace and self.landmark.value in self.trace.landmarks:
            with QSignalBlocker(self.speed):
                self.speed.setValue(round(self._rates().share(self.rate) * self.speed.maximum()))
            self._show_rate(min(self.rate, self._rates().high))

    def _set_rate(self, notch: int) -> None:
        self._show_rate(self._rates().value(notch / self.speed.maximum()))

    def _show_rate(self, rate: float) -> None:
        self.rate = rate
        self.pace.setText(f"{rounded(round(self.rate, 1))} / s")

    def faster(self, notches: int) -> None:
        self.speed.setValue(self.speed.value() + notches)

    def go(self, step: float) -> None:
        if not self.trace:
            return
        self.step = int(min(max(step, 0), self.steps))
        with QSignalBlocker(self.scrubber), QSignalBlocker(self.place):
            if not self.scrubber.isSliderDown():
                self.scrubber.setValue(round(self.step / max(self.steps, 1) * NOTCHES))
            self.place.setValue(min(int(self.trace.time(self.step)), self.place.maximum()))
        self.moved.emit()

    def move_by(self, steps: float) -> None:
        self.pause()
        self.go(self.step + steps)

    def jump(self, count: int) -> None:
        self.pause()
        self._jump(count)

    def _jump(self, count: int) -> None:
        stops = self._stops()
        at = np.searchsorted(stops, self.step, side="right" if count > 0 else "left") + count - (count > 0)
        self.go(0 if at < 0 else self.steps if at >= len(stops) else stops[at])

    def toggle(self) -> None:
        """Pressed before the trace is ready, it plays as soon as it is."""
        if self.playing:
            self.pause()
            return
        if self.step == self.steps:
            self.go(0)
        self._due, self._clock = 1, time.monotonic()
        self._timer.start()
        self.play.setText("Pause")

    def pause(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def _tick(self) -> None:
        before, self._clock = self._clock, time.monotonic()
        if not self.trace or self.scrubber.isSliderDown():
            return
        moves, self._due = divmod(self._due + self.rate * min(self._clock - before, 0.2), 1)
        if moves and self.skip.isChecked():
            self._jump(int(moves))
        elif moves:
            self.go(self.step + moves)
        if self.step == self.steps:
            self.pause()
