"""Sets up the interpreter so that the window's thread runs smoothly beside the workers."""

import ctypes
import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

from core.work import yield_to_window
from rrgui.state.workers import Workers

SLOW = 0.004  # seconds for one collection


def tune_interpreter(parent: QObject) -> None:
    sys.setswitchinterval(0.0002)  # painting takes the interpreter's lock hundreds of times a frame
    sys.addaudithook(
        lambda event, _: yield_to_window() if event == "import" else None
    )  # a big library loads with no checkpoint
    # Qt objects must be freed on this thread, so cycles are collected here, on a timer, and never by a worker.
    gc.disable()
    gc.freeze()
    collector = QTimer(parent, interval=100)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    """A collection cannot be interrupted, so once it gets slow its survivors are set aside for good.

    Those can then be freed only by their reference counts: what lives long and then goes must not be part of a cycle.
    """
    if gc.get_count()[0] > 500:
        start = time.thread_time()
        gc.collect()
        if time.thread_time() - start > SLOW:
            gc.freeze()


def return_memory_when_idle(workers: Workers) -> None:
    """glibc otherwise keeps what each of our many threads has freed."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trimmer, lull = workers.new(), QTimer(workers, singleShot=True, interval=2000)
        lull.timeout.connect(lambda: trimmer.submit(lambda _: trim(0), lambda _: None))
        workers.changed.connect(lull.start)
