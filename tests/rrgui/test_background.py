"""Workers, and the collection of garbage beside them."""

import gc
import sys
import threading
import weakref
from types import ModuleType

import pytest
from PySide6.QtCore import QObject

from core.errors import InputError
from core.work import checkpoint
from rrgui import tuning
from rrgui.state import worker_lag
from rrgui.state.workers import Workers


@pytest.fixture
def workers(qtbot):
    parent = QObject()
    yield (workers := Workers(parent))
    workers.close()


def until(event):
    def job(_):
        while not event.wait(0.001):
            checkpoint()
        return "waited"

    return job


def test_a_new_job_replaces_the_last_and_a_queued_one_waits(qtbot, workers):
    worker, got, go = workers.new(), [], threading.Event()
    worker.submit(until(threading.Event()), got.append)
    qtbot.wait(20)
    worker.submit(until(go), got.append)
    worker.when_free(lambda: worker.submit(lambda _: "queued", got.append))
    go.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert got == ["waited", "queued"]


def test_failing_and_cancelling_are_told_apart(qtbot, workers):
    def refuse(_):
        raise InputError("no")

    worker = workers.new("Working")
    with qtbot.waitSignal(workers.failed) as failure:
        worker.submit(refuse, pytest.fail)
    with qtbot.waitSignal(worker.cancelled):
        worker.submit(until(threading.Event()), pytest.fail)
        workers.cancel()
    assert str(failure.args[0]) == "no" and not worker.busy


def test_a_worker_is_late_until_it_delivers(qtbot, workers, monkeypatch):
    monkeypatch.setattr(worker_lag, "GRACE", 1)
    worker, said, go = workers.new(), [], threading.Event()
    worker.lagging.connect(said.append)
    worker.submit(until(go), said.append)
    qtbot.waitUntil(lambda: worker.late)
    go.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert said == [True, "waited", False] and not worker.late


class Cycle:
    def __init__(self):
        self.me, self.parts = self, [[] for _ in range(2000)]


@pytest.fixture
def collector(qtbot, monkeypatch):
    parent = QObject()
    (collector := tuning.Collector(parent)).stop()
    monkeypatch.setattr(tuning, "QUIET", -1)  # never idle, unless a test says so
    yield collector
    gc.unfreeze()
    gc.enable()


def test_a_young_cycle_goes_at_the_next_tick_and_never_before(collector):
    gone = weakref.ref(Cycle())
    assert Cycle() and gone() is not None
    collector.tick()
    assert gone() is None


@pytest.mark.parametrize(("setting", "value"), [("QUIET", 1e9), ("OVERDUE", 1)])
def test_an_old_cycle_goes_in_a_lull_or_when_overdue(collector, monkeypatch, setting, value):
    gone = weakref.ref(cycle := Cycle())
    collector.tick()
    del cycle
    collector.tick()
    assert gone() is not None
    monkeypatch.setattr(tuning, setting, value)
    for _ in range(tuning.LULL):
        collector.tick()
    assert gone() is None


def test_objects_are_set_aside_only_after_a_library_has_loaded(collector, monkeypatch):
    cycle = Cycle()
    collector.tick()
    assert any(known is cycle for known in gc.get_objects())
    monkeypatch.setitem(sys.modules, "a library", ModuleType("a library"))
    collector.tick()
    assert not any(known is cycle for known in gc.get_objects())
