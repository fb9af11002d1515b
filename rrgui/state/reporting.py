"""The report on the open study's results, for the participant and the rows that the user has picked."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from core.outputs.report import Report
from core.report import report
from core.running.participant import Participant, Target
from core.running.results import Results
from core.work import Work
from rrgui.state.workers import Workers


class Request(NamedTuple):
    """All that a report depends on."""

    results: Results
    target: Target
    models: tuple[str, ...]  # selected in a table
    parses: tuple[int, ...]  # likewise

    def report(self, _: Work) -> Report:
        watched = Participant.nearest(self.results.study, self.target)  # the results may be of an earlier study
        return report(self.results, watched, shown=self.models, parses=self.parses)


class Reporting(QObject):
    changed = Signal()

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.report = workers.new(patience=0.1), Report()
        self._asked: Request | None = None
        self._answered: Request | None = None

    @property
    def results(self) -> Results | None:
        """Those that the report is about."""
        return self._answered.results if self._answered else None

    def ask(self, request: Request | None) -> None:
        if request != self._asked:
            self._asked = request
            if request:
                self.worker.submit(request.report, partial(self._got, request))
            else:
                self.worker.abandon()
                self._got(None, Report())

    def _got(self, request: Request | None, made: Report) -> None:
        if request and self._answered and request[:2] == self._answered[:2]:
            made.tables = self.report.tables  # only the selection in one of them has changed
        self._answered, self.report = request, made
        self.changed.emit()
