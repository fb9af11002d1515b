"""The status bar: messages on the left, progress on the right."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar

from core.errors import InputError
from rrgui.state.session import Session
from rrgui.widgets.controls import Message
from rrgui.widgets.layout import configured


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self.session, self.message, self.task = session, Message(), QLabel()
        self.bar = configured(
            QProgressBar(), maximumWidth=160, maximumHeight=14, textVisible=False, accessibleName="Progress"
        )
        self.addWidget(self.message, 1)
        self.addPermanentWidget(self.task)
        self.addPermanentWidget(self.bar)
        self.setContentsMargins(6, 0, 6, 0)
        self.setMinimumHeight(self.fontMetrics().height() + 10)
        self._problem: InputError | None = None
        self._soon = QTimer(self, singleShot=True, interval=200)  # quick work shows no progress
        self._soon.timeout.connect(self._progress)
        session.workers.changed.connect(self._work_changed)
        session.workers.failed.connect(self.complain)
        session.said.connect(self.message.say)
        session.document.changed.connect(lambda: self.message.say(self._problem, bad=True))
        for signal in (session.results_changed, session.preview_changed):
            signal.connect(self._follow_problem)
        self._progress()

    def complain(self, error: object) -> None:
        self.message.say(error, bad=True)

    def _follow_problem(self) -> None:
        if self.session.problem is not self._problem:
            self._problem = self.session.problem
            if self._problem or self.message.bad:
                self.complain(self._problem)

    def _work_changed(self) -> None:
        if not self.session.workers.active:
            self._soon.stop()
            self._progress()
        elif not self._soon.isActive():
            self._soon.start()

    def _progress(self) -> None:
        active = self.session.workers.active
        self.bar.setVisible(bool(active))
        self.task.setText(f"{active[-1].task} …" if active else "")
        if active:
            self.bar.setRange(0, 1000 if active[-1].share else 0)
            self.bar.setValue(int(1000 * active[-1].share))
