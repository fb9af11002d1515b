"""Results: all participants, beside people."""

from functools import partial
from typing import Any, NamedTuple

from core.outputs.report import Report, ReportItem
from core.report import report
from core.report.trees import trees
from core.running.participant import Participant, Target
from core.running.results import Results
from core.work import Work
from rrgui.panels.base import SessionView
from rrgui.state.session import Session
from rrgui.views.report import ReportView
from rrgui.widgets.layout import box

BY_MODEL = ("comparison", "scores")  # tables whose selected rows choose the curves
OF_ONE_CONDITION = ("words", "memory", "learning", "lengths", "parses")  # figures
HINTS = {
    "conditions": "Click a point to step through a participant.",
    "participants": "Click a dot to step through that participant.",
    "trees": "Select up to six rows of the grammar to draw them.",
}


class Request(NamedTuple):
    """All that the report on screen depends on."""

    results: Results
    target: Target
    models: tuple[str, ...]  # selected in a table
    parses: tuple[int, ...]  # likewise

    def report(self, _: Work) -> Report:
        watched = Participant.nearest(self.results.study, self.target)  # the results may be of an earlier study
        made = report(self.results, watched, shown=self.models)
        if self.parses and "trees" in made.figures:
            made.figures["trees"] = ReportItem(made.figures["trees"].title, partial(trees, watched, self.parses))
        return made


class ResultsTab(SessionView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = ReportView("Results", session.workers, "No results yet.")
        self.setLayout(box(self.view, margin=6))
        self._reporter = session.workers.new(patience=0.1)
        self._asked: Request | None = None
        self._shown_target: Target | None = None
        self.shown: Results | None = None
        session.runner.lagging.connect(self.refresh)
        session.results_changed.connect(self.refresh)
        session.document.opened.connect(self.view.forget_choices)
        self.view.chosen.connect(self.refresh)
        self.view.figure.clicked.connect(session.step_through)
        self.view.table.activated.connect(self._activated)
        self.view.table.selected.connect(self._selected)

    def _selection(self) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The selected models, and the selected rows of a grammar."""
        table, rows = self.view.table.table, self.view.table.chosen()
        by_model = self.view.tables.value in BY_MODEL and "model" in table
        return tuple(table["model"][rows].tolist()) if by_model else (), tuple(rows) if "parse" in table else ()

    def catch_up(self) -> None:
        session, results = self.session, self.session.results
        if results is None:
            self._reporter.abandon()
            self._asked, self.shown = None, None
            self.view.show_report(Report())
        else:
            wanted = Request(results, session.watched.target, *self._selection())
            if wanted != self._asked:
                self._asked = wanted
                self._reporter.submit(wanted.report, partial(self._show, wanted))
        self._state()

    def _show(self, request: Request, made: Report) -> None:
        if self.shown is request.results and self._shown_target == request.target:
            made.tables = self.view.report.tables  # only the selection in one of them has changed
        self.shown, self._shown_target = request.results, request.target
        self.view.show_report(made)
        self._state()

    def _state(self) -> None:
        session, shown = self.session, self.shown
        current = shown is not None and shown.study == session.study
        if current and shown and shown.finished:
            one_of_many = self.view.figures.value in OF_ONE_CONDITION and len(session.study.conditions) > 1
            hint = "Condition, at the top, chooses another." if one_of_many else HINTS.get(self.view.figures.value, "")
            self.view.show_state(hint, stale=False, exportable=True)
        elif session.run_problem:
            self.view.show_state(f"Out of date. {session.run_problem}" if shown else session.run_problem, stale=True)
        elif session.runner.busy or self._reporter.busy:  # a quick update is not greyed out, which would flicker
            self.view.show_state(
                "Still running …" if current else "Updating …", stale=not current and session.runner.late
            )
        else:
            self.view.show_state("Cancelled before the end. Run (F5) completes it.", stale=not current)

    def _selected(self) -> None:
        models, rows = self._selection()
        if rows or (models and "conditions" in self.view.report.figures):
            self.view.choose(figure="trees" if rows else "conditions")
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
