"""Thousands of seeded random actions. pytest-qt fails the test on any exception in a slot."""

import gc
import os

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from tests.helpers import results_of
from tests.shaking import shake

HEAVY = ("Results", "Replay", "TreeTrace", "Run", "FitResult", "SweepResult")
ACTIONS = int(os.environ.get("SHAKE_ACTIONS", 3000))


def nothing_stale_passes_for_current(ui):
    tab, session = ui.window.results, ui.session
    if tab.isVisible() and tab.view.exportable:
        assert tab.shown.study.cache_key == session.study.cache_key and tab.shown.finished


def test_shake(ui):
    sizes = []
    for number, _ in enumerate(shake(ui, int(os.environ.get("SHAKE_SEED", 1)), ACTIONS), 1):
        QApplication.processEvents()
        nothing_stale_passes_for_current(ui)
        if number % (ACTIONS // 6) == 0:
            ui.window.menus.actions["Cancel"].trigger()
            ui.open("endress", "results")
            ui.settle()
            assert [cell.mean() for cell in ui.window.results.shown.cells] == [
                c.mean() for c in results_of(ui.session.study).cells
            ]
            # There is no collection first: the application may never run one over these, so none may be in a cycle.
            sizes.append(
                (len(ui.window.findChildren(QObject)), sum(type(o).__name__ in HEAVY for o in gc.get_objects()))
            )
    assert sizes[-1][0] < 1.25 * sizes[2][0] and sizes[-1][1] < 12, sizes
