"""What the pages for a fit and for a sweep have in common."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtWidgets import QLabel

from core.errors import InputError
from core.explore.journal import essence, prune
from core.models.base import Model
from core.outputs.report import Report
from core.study.plans import Plan, Range
from core.study.study import Study
from core.work import Work
from rrgui.panels.base import SessionView
from rrgui.panels.form import Form
from rrgui.panels.ranges import RangesEditor, whole_range
from rrgui.state.session import Session
from rrgui.views.report import ReportView
from rrgui.widgets.controls import Dropdown, button
from rrgui.widgets.layout import box, holding, row

KEPT_JOURNALS = 60


class Exploration(SessionView):
    """Edits the study's plan, runs it on request, and shows what it finds."""

    task: ClassVar[str]
    hint: ClassVar[str]  # beside what it found
    purpose: ClassVar[str]  # in the place of that, until it has run

    def __init__(self, session: Session, kind: type[Plan], journals: Path) -> None:
        super().__init__(session)
        self.name, self.journals = kind.key, journals
        self.found: Any = None  # a Fitting or a Sweeping
        self.problem: InputError | None = None
        self._refused: Study | None = None  # the study that had the problem
        self.worker, self._recaller = session.workers.new(self.task), session.workers.new(f"Recalling the {self.name}")
        self.ranges = RangesEditor(lambda ranges: self._edit("ranges", ranges), kind)
        self.models, self.form = Dropdown("Model", self._choose_model), Form(kind, self._edit)
        self.form.rows.insertRow(0, QLabel("Model"), self.models)
        self.start = button(f"Start {self.name}", "Runs it; Cancel keeps what it has found so far.", self.toggle)
        self.remove = button(f"Remove {self.name}", f"Takes the {self.name} out of the study.", self._remove)
        self.buttons = row(None, self.remove, self.start)
        self.view = ReportView(self.name.capitalize(), session.workers, self.purpose, stacked=True)
        controls = row((self.ranges, 3), (holding(box(self.form, self.buttons, None)), 2), spacing=24)
        self.setLayout(box(controls, (self.view, 1), margin=6, spacing=8))
        self.view.figure.clicked.connect(self.load)
        self.worker.changed.connect(self._state)
        session.changed.connect(self._state)
        session.document.opened.connect(self._recall)

    @property
    def plan(self) -> Any:
        """The study's; or else one to start from."""
        return getattr(self.session.study, self.name) or self._plan_for(self.session.watched.model)

    def _plan_for(self, model: Model) -> Plan:
        known = self.session.study.adjustable(model.id)
        keys = sorted(
            (key for key in known if "." not in key), key=lambda key: known[key].type is int or key == "exposure"
        )
        return self.first_plan(model, [whole_range(key, known[key]) for key in keys[:4]])

    def first_plan(self, model: Model, ranges: list[Range]) -> Plan:
        raise NotImplementedError

    def job(self, study: Study, work: Work, recall: bool = False) -> Any:
        raise NotImplementedError

    def report(self, found: Any) -> Report:
        raise NotImplementedError

    def _store(self, plan: Plan | None, gesture: object = None) -> None:
        self.session.document.edit(self.session.study.replace(**{self.name: plan}), gesture)

    def _edit(self, key: str, value: Any) -> None:
        self._store(self.plan.replace(**{key: value}), key)

    def _choose_model(self, label: str) -> None:
        """Keeps the ranges, if that model has their settings."""
        try:
            self._edit("model", label)
        except InputError:
            self._store(self.plan.replace(model=label, ranges=self._plan_for(self.session.study.model(label)).ranges))

    def _remove(self) -> None:
        self._forget()
        self._store(None)

    def catch_up(self) -> None:
        plan, study = self.plan, self.session.study
        self.models.offer({model.id: model.caption for model in study.models}, plan.model)
        self.ranges.show_ranges(plan.ranges, study.adjustable(plan.model))
        self.form.show_values(plan)
        self.remove.setEnabled(getattr(study, self.name) is not None)
        self._show(self.found)

    def toggle(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            return
        self._store(self.plan)
        self._forget()
        self.worker.submit(partial(self._run, self.session.study), self._show, self.refuse, self._show)

    def _run(self, study: Study, work: Work) -> Any:
        """The newest journals stay, to be recalled when their study is opened again."""
        found = self.job(study, work)
        prune(self.journals, KEPT_JOURNALS)
        return found

    def _forget(self) -> None:
        self.worker.abandon()
        self._recaller.abandon()
        self.problem = None
        self._show(None)

    def _recall(self) -> None:
        """Brings back what an earlier sitting found for this study. If it cannot run, starting it will say why."""
        self._forget()
        if getattr(study := self.session.study, self.name):
            self._recaller.submit(partial(self.job, study, recall=True), self._show, lambda _: None)

    def refuse(self, error: InputError) -> None:
        self.problem, self._refused = error, self.session.study
        self._state()

    def _show(self, found: Any) -> None:
        self.found = found
        if self.isVisible() or not found:
            self.view.show_report(self.report(self.current or found) if found else Report())
        self._state()

    @property
    def current(self) -> Any:
        """What was found, under the study's present names, if that is what its plan would find now."""
        study, plan = self.session.study, getattr(self.session.study, self.name)
        if self.found and plan and _identity(study, plan) == _identity(self.found.study, self.found.plan):
            return replace(self.found, study=study, plan=plan)
        return None

    def _state(self) -> None:
        if self.problem and self._refused != self.session.study:
            self.found = self.problem = None
            self.view.show_report(Report())
        busy, current = self.worker.busy, self.current
        verb = "Resume" if current and not current.finished else "Start"
        self.start.setText("Cancel" if busy else f"{verb} {self.name}")
        self.session.explored.pop(self.name, None)
        if current and not busy and not self.problem:
            self.session.explored[self.name] = partial(self.report, current)
        if self.problem or (self.found and not current):
            self.view.show_state(self.problem or "Out of date: the study has changed since.", stale=True)
        else:
            text = f"{self.task} …" if busy else self.hint if current else ""
            self.view.show_state(text, stale=False, exportable=bool(current) and not busy)

    def load(self, values: dict[str, float]) -> None:
        """Puts these settings in the model panel."""

        def put() -> None:
            found = self.current or self.found
            label = found.study.model(found.plan.model).id
            self.session.document.edit(self.session.study.with_values(label, values))
            self.session.watch(model=label)
            self.session.said.emit("Loaded " + ", ".join(f"{key} = {value:g}" for key, value in values.items()))

        self.session.attempt(put)

    def showing(self) -> Report:
        return self.view.showing()


@lru_cache(4)
def _identity(study: Study, plan: Plan) -> tuple:
    """Equal for plans that find the same. A sweep has every outcome, whichever it draws."""
    return essence(study, plan), {
        key: value for key, value in plan.entries().items() if key not in ("model", "outcome")
    }
