"""Sets up the interpreter so that the window's thread runs smoothly beside the workers."""

import ctypes
import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

from rrgui.state.workers import Workers

# Painting takes the interpreter's lock hundreds of times a frame, and waits this long each time if a worker has it.
# Windows counts the wait in whole milliseconds, so less than one would be no wait at all, and threads would spin.
SWITCH_INTERVAL = 0.001 if sys.platform == "win32" else 0.0002
TICK = 100  # milliseconds
QUIET = 0.02  # seconds of the processor's time in a tick, below which the application counts as idle
LULL = 20  # idle ticks before a full collection
OVERDUE = 600  # collections of young objects after which a full one no longer waits for a lull


def tune_interpreter(parent: QObject) -> None:
    """Call it once, on the window's thread."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    Collector(parent)


class Collector(QTimer):
    """Collects reference cycles in the place of the interpreter: Qt objects must be freed on the window's thread.

    A collection cannot be interrupted, so old objects are examined only in a lull, and libraries' own not at all.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=TICK)
        gc.disable()
        gc.freeze()
        self._modules, self._used, self._idle = len(sys.modules), time.process_time(), 0
        self.timeout.connect(self.tick)
        self.start()

    def tick(self) -> None:
        before, self._used = self._used, time.process_time()
        self._idle = self._idle + 1 if self._used - before < QUIET else 0
        young, _, since_full = gc.get_count()
        if len(sys.modules) > self._modules:  # a library was loaded, which happens only a few times in a sitting
            self._modules = len(sys.modules)
            gc.collect(1)
            gc.freeze()
        elif since_full >= (1 if self._idle >= LULL else OVERDUE):
            gc.collect()
        elif young > 500:
            gc.collect(1)


def return_memory_when_idle(workers: Workers) -> None:
    """glibc otherwise keeps what each of our many threads has freed."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trimmer, lull = workers.new(), QTimer(workers, singleShot=True, interval=2000)
        lull.timeout.connect(lambda: trimmer.submit(lambda _: trim(0), lambda _: None))
        workers.changed.connect(lull.start)
