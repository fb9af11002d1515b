"""Explore: fit a model to people, or sweep one or two settings."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from core.errors import InputError
from core.explore.fit import Fitting, fit
from core.explore.reports import fit_report, sweep_report
from core.explore.sweep import Sweeping, sweep
from core.models.chunker import Chunker
from core.plans import Fit, Range, Sweep
from core.sheets import Report
from core.study import Study
from core.work import Work
from rrgui.panels.base import Follower
from rrgui.panels.form import Form
from rrgui.panels.ranges import RangesEditor, whole_range
from rrgui.session import Session
from rrgui.views.sheets import ReportView
from rrgui.views.style import box, button, holding, row


class Exploration(Follower):
    """Edits the study's plan for the watched model, runs it on request, and shows what it finds."""

    name: ClassVar[str]  # the plan's key in a study
    task: ClassVar[str]
    hint: ClassVar[str]

    def __init__(self, session: Session, kind: type[Fit] | type[Sweep]) -> None:
        super().__init__(session)
        self.found: Any = None  # a Fitting or a Sweeping
        self.problem: InputError | None = None
        self.worker = session.workers.new(self.task)
        self.ranges = RangesEditor(lambda ranges: self._edit("ranges", ranges), stepped=kind is Sweep)
        self.form = Form(kind, self._edit)
        self.start = button(f"Start {self.name}", "Runs it; Cancel keeps what it has found so far.", self.toggle)
        self.buttons = row(None, self.start)
        self.view = ReportView(self.name.capitalize(), session.workers)
        self.view.splitter.setSizes([760, 240])
        controls = row((self.ranges, 3), (holding(box(self.form, self.buttons, None)), 2), spacing=24)
        self.setLayout(box(controls, (self.view, 1), margin=6, spacing=8))
        self.view.figure.clicked.connect(self.load)
        self.worker.changed.connect(self._state)
        session.changed.connect(self._state)
        session.document.opened.connect(self._forget)

    @property
    def plan(self) -> Any:
        """The study's, if it is for the watched model; or else one to start from."""
        study, model = self.session.study, self.session.watched.model
        stored = getattr(study, self.name)
        if stored and study.model(stored.model) is model:
            return stored
        known = study.adjustable(model)
        keys = sorted(known, key=lambda key: (key.startswith("stream."), known[key].type is int or key == "exposure"))
        return self.first_plan(model.called, [whole_range(key, known[key]) for key in keys])

    def first_plan(self, model: str, ranges: list[Range]) -> Fit | Sweep:
        raise NotImplementedError

    def job(self, study: Study, work: Work) -> Any:
        raise NotImplementedError

    def report(self) -> Report:
        raise NotImplementedError

    def _edit(self, key: str, value: Any) -> None:
        self.session.document.edit(self.session.study.replace(**{self.name: self.plan.replace(**{key: value})}), key)

    def catch_up(self) -> None:
        plan, study = self.plan, self.session.study
        self.ranges.show_ranges(plan.ranges, study.adjustable(study.model(plan.model)))
        self.form.show_values(plan)
        self._show(self.found)

    def toggle(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            return
        self.session.edit(**{self.name: self.plan})
        self._show(None)
        self.worker.submit(partial(self.job, self.session.study), self._show, self._refused, self._show)

    def _forget(self) -> None:
        self.worker.abandon()
        self._show(None)

    def _refused(self, error: InputError) -> None:
        self.problem = error

    def _show(self, found: Any) -> None:
        self.found, self.problem = found, None
        if self.isVisible() or not found:
            self.view.show_report(self.report() if found else Report())
        self._state()

    @property
    def current(self) -> bool:
        """Whether what was found is what the study's plan would find."""
        study, plan = self.session.study, getattr(self.session.study, self.name)
        if not self.found or not plan:
            return False
        ignored = {"outcome": "accuracy"} if isinstance(plan, Sweep) else {}
        same_plan = plan.replace(model="", **ignored) == self.found.plan.replace(model="", **ignored)
        return same_plan and study.basis(plan) == self.found.study.basis(self.found.plan)

    def _state(self) -> None:
        busy, current = self.worker.busy, self.current
        self.start.setText("Cancel" if busy else f"Start {self.name}")
        self.session.explored.pop(self.name, None)
        if current and not busy:
            self.session.explored[self.name] = self.report
        if self.problem or (self.found and not current):
            self.view.show_state(self.problem or "Out of date: the study has changed since.", True, False)
        else:
            text = (
                f"{self.task} …"
                if busy
                else self.hint
                if self.found
                else f"Set the ranges, then start the {self.name}."
            )
            self.view.show_state(text, False, current and not busy)

    def load(self, values: dict[str, float]) -> None:
        """Puts these settings in the model panel."""
        label = self.found.study.model(self.found.plan.model).called
        self.session.attempt(lambda: self.session.document.edit(self.session.study.with_values(label, values)))
        self.session.watch(model=label)
        self.session.said.emit("Loaded " + ", ".join(f"{key} = {value:g}" for key, value in values.items()))

    def showing(self) -> Report:
        return self.view.showing()


class FitPage(Exploration):
    name, task, hint = "fit", "Fitting", ""
    found: Fitting | None

    def __init__(self, session: Session) -> None:
        self.apply = button("Apply to the model", "Puts the best settings in the model panel.", self._apply)
        super().__init__(session, Fit)
        self.buttons.addWidget(self.apply)

    def first_plan(self, model: str, ranges: list[Range]) -> Fit:
        return Fit(model=model, ranges=tuple([span for span in ranges if not span.setting.startswith("stream.")][:4]))

    def job(self, study: Study, work: Work) -> Fitting:
        return fit(study, work)

    def report(self) -> Report:
        assert self.found
        return fit_report(self.found)

    def _state(self) -> None:
        super()._state()
        self.apply.setEnabled(self.found is not None)

    def _apply(self) -> None:
        assert self.found
        self.load(self.found.searches[0].best.values)

    def load(self, values: Any) -> None:
        if isinstance(values, dict):  # and not a point of the curves
            super().load(values)


class SweepPage(Exploration):
    name, task, hint = "sweep", "Sweeping", "Click a point to load it and step through it."
    found: Sweeping | None

    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__(session, Sweep)
        self.journals = journals

    def first_plan(self, model: str, ranges: list[Range]) -> Sweep:
        learns = isinstance(self.session.watched.model, Chunker)
        return Sweep(
            model=model,
            ranges=tuple(ranges[:2]),
            outcome="rmse" if self.session.study.people and not learns else "accuracy",
        )

    def job(self, study: Study, work: Work) -> Sweeping:
        swept = sweep(study, work, self.journals)
        if swept.finished:
            swept.journal.unlink(missing_ok=True)
        return swept

    def report(self) -> Report:
        assert self.found
        return sweep_report(self.found, self.plan.outcome)

    def load(self, values: dict[str, float]) -> None:
        super().load(values)
        self.session.step_requested.emit()


class ExploreTab(QTabWidget):
    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__(documentMode=True)
        self.fit, self.sweep = FitPage(session), SweepPage(session, journals)
        self.addTab(self.fit, "Fit to people")
        self.addTab(self.sweep, "Sweep settings")
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def showing(self) -> Report:
        return (self.sweep if self.currentIndex() else self.fit).showing()
