"""A window's workers together: what they share, and how they leave the window's thread room."""

import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.work import CORES, Threads, Work
from rrgui.state.worker import Worker

# Seconds without a pulse from the window. Windows may tick only every 15.6 ms, and before Python 3.13 so does
# time.monotonic there.
LATE = 0.035 if sys.platform == "win32" else 0.016


class Workers(QObject):
    """A window's workers, and the thread pool that they share."""

    failed = Signal(object)
    changed = Signal()  # of a worker that has a task

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.executor = Threads(CORES)
        self.all: list[Worker] = []
        self._heard = 0.0
        self._pulse = QTimer(self, interval=8, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)

    def _beat(self) -> None:
        self._heard = time.perf_counter()

    def _keep_pulse(self) -> None:
        if not any(worker.busy for worker in self.all):
            self._pulse.stop()
        elif not self._pulse.isActive():
            self._beat()
            self._pulse.start()

    def _yield_to_window(self) -> None:
        """Called at every checkpoint. Work waits while the window's thread is late.

        Threads that keep dropping and retaking the interpreter's lock, as numpy does, can otherwise starve it.
        """
        while LATE < time.perf_counter() - self._heard < 0.3:
            time.sleep(0.001)

    def _new_work(self) -> Work:
        work = Work(self.executor)
        work.throttle = self._yield_to_window
        return work

    def new(self, task: str = "", patience: float = 0) -> Worker:
        """`task` is what the status bar says it is doing; a worker without one is neither shown nor cancelled."""
        self.all.append(worker := Worker(self, self._new_work, task, patience))
        worker.failed.connect(self.failed)
        worker.changed.connect(self._keep_pulse)
        if task:
            worker.changed.connect(self.changed)
        return worker

    @property
    def active(self) -> list[Worker]:
        return [worker for worker in self.all if worker.task and worker.busy]

    def cancel(self) -> None:
        for worker in self.active:
            worker.cancel()

    def close(self) -> None:
        for worker in self.all:
            worker.close()
        for worker in self.all:
            worker.wait()
        self.executor.shutdown(cancel_futures=True)
