"""Results: all participants, beside people."""

from typing import Any

from core.outputs.report import Report
from core.running.participant import Target
from rrgui.panels.base import SessionView
from rrgui.state.reporting import Request
from rrgui.state.session import Session
from rrgui.views.report import ReportView
from rrgui.widgets.layout import box

BY_MODEL = ("comparison", "scores")  # tables whose selected rows choose the curves


class ResultsTab(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = ReportView("Results", session.workers, "No results yet.")
        self.setLayout(box(self.view, margin=6))
        self.reporting = session.reporting
        self.reporting.changed.connect(self._show)
        session.runner.lagging.connect(self.refresh)
        session.results_changed.connect(self.refresh)
        session.document.opened.connect(self.view.forget_choices)
        self.view.chosen.connect(self.refresh)
        self.view.figure.clicked.connect(session.step_through)
        self.view.table.activated.connect(self._activated)
        self.view.table.selected.connect(self._selected)

    def _selection(self) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The selected models, and the selected rows of a grammar or numbers of sentences."""
        table, rows = self.view.table.table, self.view.table.chosen()
        if self.view.tables.value == "trees" and "utterance" in table:
            rows = (table["utterance"][rows] - 1).tolist()
        by_model = self.view.tables.value in BY_MODEL and "model" in table
        return tuple(table["model"][rows].tolist()) if by_model else (), tuple(rows) if "parse" in table else ()

    def catch_up(self) -> None:
        results = self.session.results
        self.reporting.ask(Request(results, self.session.watched.target, *self._selection()) if results else None)
        self._state()

    def _show(self) -> None:
        self.view.show_report(self.reporting.report)
        self._state()

    def _state(self) -> None:
        session, shown = self.session, self.reporting.results
        current = shown is not None and shown.study == session.study
        if current and shown and shown.complete:
            self.view.show_state(self.view.hint, stale=False, exportable=True)
        elif session.run_problem:
            self.view.show_state(f"Out of date. {session.run_problem}" if shown else session.run_problem, stale=True)
        elif session.runner.busy or self.reporting.worker.busy:  # a quick update is not greyed out, which would flicker
            self.view.show_state(
                "Still running …" if current else "Updating …", stale=not current and session.runner.late
            )
        else:
            self.view.show_state("Cancelled before the end. Run (F5) completes it.", stale=not current)

    def _selected(self) -> None:
        models, rows = self._selection()
        if rows or (models and "conditions" in self.view.report.figures):
            drawn = "sentence_trees" if self.view.tables.value == "trees" else "trees"
            self.view.choose(figure=drawn if rows else "conditions")
        self.refresh()

    def _activated(self, row: dict[str, Any]) -> None:
        if "model" not in row:
            return
        condition = self.session.watched.condition
        if "experiment" in row:
            theirs = [other for other in self.session.study.conditions if other.experiment == row["experiment"]]
            condition = next((c for c in theirs if c.value == row.get("condition")), theirs[0] if theirs else condition)
        self.session.step_through(Target(row["model"], condition.title, int(row.get("participant", 1))))

    def showing(self) -> Report:
        return self.view.showing()
