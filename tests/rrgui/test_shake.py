"""Thousands of seeded random actions. pytest-qt fails the test on any exception in a slot."""

import gc
import os

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from core.report.conditions import conditions_table
from tests.helpers import results_of
from tests.shaking import shake

HEAVY = ("Results", "Replay", "TreeTrace", "Run", "FitResult", "SweepResult")
ACTIONS = int(os.environ.get("SHAKE_ACTIONS", 3000))


def nothing_stale_passes_for_current(ui, checked):
    """What may be exported is what a fresh run of the study gives. Only quick studies are run again, each once."""
    study, item = ui.session.study, ui.window.results.view.report.tables.get("conditions")
    if ui.window.results.isVisible() and ui.window.results.view.exportable and study.cache_key not in checked:
        checked.add(study.cache_key)
        if sum(cell.wanted * cell.model.cost(cell.design.material(0)) for cell in ui.session.results.cells) < 0.3:
            np.testing.assert_equal(item.make(), conditions_table(results_of(study)))


def test_shake(ui):
    sizes, checked = [], set()
    for number, _ in enumerate(shake(ui, int(os.environ.get("SHAKE_SEED", 1)), ACTIONS), 1):
        QApplication.processEvents()
        nothing_stale_passes_for_current(ui, checked)
        if number % (ACTIONS // 6) == 0:
            ui.window.menus.actions["Cancel"].trigger()
            if (presentation := ui.window.menus.actions["Presentation"]).isChecked():
                presentation.trigger()  # it holds the tabs outside the window, where they would not be counted
            ui.open("endress", "results")
            ui.settle()
            assert [cell.mean() for cell in ui.session.reporting.results.cells] == [
                c.mean() for c in results_of(ui.session.study).cells
            ]
            # There is no collection first: the application may never run one over these, so none may be in a cycle.
            sizes.append(
                (len(ui.window.findChildren(QObject)), sum(type(o).__name__ in HEAVY for o in gc.get_objects()))
            )
    assert sizes[-1][0] < 1.25 * sizes[2][0] and sizes[-1][1] < 12, sizes
