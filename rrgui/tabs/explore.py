"""Explore: fit a model to people, or sweep one or two settings."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtWidgets import QLabel, QWidget

from core.errors import InputError
from core.explore.fit import Fitting, fit
from core.explore.reports import fit_report, sweep_report
from core.explore.sweep import Sweeping, sweep
from core.models.base import Model
from core.models.segmenter import Segmenter
from core.plans import Fit, Range, Sweep
from core.sheets import Report
from core.study import Study
from core.work import Work
from rrgui.panels.base import Follower
from rrgui.panels.form import Form
from rrgui.panels.ranges import RangesEditor, whole_range
from rrgui.session import Session
from rrgui.views.sheets import ReportView
from rrgui.views.style import Choice, box, button, holding, row, tabbed

KEPT_JOURNALS = 30


class Exploration(Follower):
    """Edits the study's plan, runs it on request, and shows what it finds."""

    name: ClassVar[str]  # the plan's key in a study
    task: ClassVar[str]
    hint: ClassVar[str]

    def __init__(self, session: Session, kind: type[Fit] | type[Sweep]) -> None:
        super().__init__(session)
        self.found: Any = None  # a Fitting or a Sweeping
        self.problem: InputError | None = None
        self.worker = session.workers.new(self.task)
        self.ranges = RangesEditor(lambda ranges: self._edit("ranges", ranges), stepped=kind is Sweep)
        self.models, self.form = Choice("Model", self._choose_model), Form(kind, self._edit)
        self.form.rows.insertRow(0, QLabel("Model"), self.models)
        self.start = button(f"Start {self.name}", "Runs it; Cancel keeps what it has found so far.", self.toggle)
        self.remove = button("Remove", f"Takes the {self.name} out of the study.", self._remove)
        self.buttons = row(None, self.remove, self.start)
        self.view = ReportView(self.name.capitalize(), session.workers, stacked=True)
        controls = row((self.ranges, 3), (holding(box(self.form, self.buttons, None)), 2), spacing=24)
        self.setLayout(box(controls, (self.view, 1), margin=6, spacing=8))
        self.view.figure.clicked.connect(self.load)
        self.worker.changed.connect(self._state)
        session.changed.connect(self._state)
        session.document.opened.connect(self._forget)

    @property
    def plan(self) -> Any:
        """The study's; or else one to start from."""
        return getattr(self.session.study, self.name) or self._plan_for(self.session.watched.model)

    def _plan_for(self, model: Model) -> Fit | Sweep:
        known = self.session.study.adjustable(model)
        keys = sorted(
            (key for key in known if "." not in key), key=lambda key: known[key].type is int or key == "exposure"
        )
        return self.first_plan(model, [whole_range(key, known[key]) for key in keys[:4]])

    def first_plan(self, model: Model, ranges: list[Range]) -> Fit | Sweep:
        raise NotImplementedError

    def job(self, study: Study, work: Work) -> Any:
        raise NotImplementedError

    def report(self, found: Any) -> Report:
        raise NotImplementedError

    def _store(self, plan: Fit | Sweep | None, gesture: object = None) -> None:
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
        self.models.offer({model.called: model.caption for model in study.models}, plan.model)
        self.ranges.show_ranges(plan.ranges, study.adjustable(study.model(plan.model)))
        self.form.show_values(plan)
        self.remove.setEnabled(getattr(study, self.name) is not None)
        self._show(self.found)

    def toggle(self) -> None:
        if self.worker.busy:
            self.worker.cancel()
            return
        self._store(self.plan)
        self._show(None)
        self.worker.submit(partial(self.job, self.session.study), self._show, self.refuse, self._show)

    def _forget(self) -> None:
        self.worker.abandon()
        self._show(None)

    def refuse(self, error: InputError) -> None:
        self.problem = error
        self._state()

    def _show(self, found: Any) -> None:
        self.found, self.problem = found, None
        if self.isVisible() or not found:
            self.view.show_report(self.report(self.current or found) if found else Report())
        self._state()

    @property
    def current(self) -> Any:
        """What was found, under the study's present names, if that is what its plan would find now."""
        study, plan = self.session.study, getattr(self.session.study, self.name)
        if self.found and plan and _essence(study, plan) == _essence(self.found.study, self.found.plan):
            return replace(self.found, study=study, plan=plan)
        return None

    def _state(self) -> None:
        busy, current = self.worker.busy, self.current
        self.start.setText("Cancel" if busy else f"Start {self.name}")
        self.session.explored.pop(self.name, None)
        if current and not busy:
            self.session.explored[self.name] = partial(self.report, current)
        if self.problem or (self.found and not current):
            self.view.show_state(self.problem or "Out of date: the study has changed since.", stale=True)
        else:
            text = (
                f"{self.task} …" if busy else self.hint if current else f"Set the ranges, then start the {self.name}."
            )
            self.view.show_state(text, stale=False, exportable=bool(current) and not busy)

    def load(self, values: dict[str, float]) -> None:
        """Puts these settings in the model panel."""

        def put() -> None:
            found = self.current or self.found
            label = found.study.model(found.plan.model).called
            self.session.document.edit(self.session.study.with_values(label, values))
            self.session.watch(model=label)
            self.session.said.emit("Loaded " + ", ".join(f"{key} = {value:g}" for key, value in values.items()))

        self.session.attempt(put)

    def showing(self) -> Report:
        return self.view.showing()


@lru_cache(4)
def _essence(study: Study, plan: Fit | Sweep) -> tuple:
    """All that the numbers depend on: no label, nor which outcome is drawn."""
    basis = study.basis(plan)
    searched = plan.ranges if isinstance(plan, Sweep) else plan.replace(model="")
    return basis.replace(models=[basis.models[0].replace(label="")]), searched


class FitPage(Exploration):
    name, task, hint = "fit", "Fitting", ""

    def __init__(self, session: Session) -> None:
        self.apply = button("Apply to the model", "Puts the best settings in the model panel.", self._apply)
        super().__init__(session, Fit)
        self.buttons.addWidget(self.apply)

    def first_plan(self, model: Model, ranges: list[Range]) -> Fit:
        return Fit(model=model.called, ranges=tuple(ranges))

    def toggle(self) -> None:
        if self.session.study.people or self.worker.busy:
            super().toggle()
        else:
            self.refuse(InputError("A fit needs people's results. Open them under People."))

    def job(self, study: Study, work: Work) -> Fitting:
        return fit(study, work)

    def report(self, found: Fitting) -> Report:
        return fit_report(found)

    def _state(self) -> None:
        super()._state()
        self.apply.setEnabled(self.found is not None)

    def _apply(self) -> None:
        self.load(self.found.searches[0].best.values)

    def load(self, values: Any) -> None:
        if isinstance(values, dict):  # and not a point of the curves
            super().load(values)


class SweepPage(Exploration):
    name, task, hint = "sweep", "Sweeping", "Click a point to load it and step through it."

    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__(session, Sweep)
        self.journals = journals

    def first_plan(self, model: Model, ranges: list[Range]) -> Sweep:
        compared = self.session.study.people and isinstance(model, Segmenter)
        return Sweep(
            model=model.called, ranges=(ranges[0], *ranges[1:][-1:]), outcome="rmse" if compared else "accuracy"
        )

    def job(self, study: Study, work: Work) -> Sweeping:
        """The journals of recent sweeps stay, so that even a finished one comes back at once."""
        swept = sweep(study, work, self.journals)
        for old in sorted(self.journals.iterdir(), key=lambda path: -path.stat().st_mtime)[KEPT_JOURNALS:]:
            old.unlink(missing_ok=True)
        return swept

    def report(self, found: Sweeping) -> Report:
        return sweep_report(found)

    def load(self, values: dict[str, float]) -> None:
        super().load(values)
        self.session.step_requested.emit()


class ExploreTab(QWidget):
    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__()
        self.fit, self.sweep = FitPage(session), SweepPage(session, journals)
        self.pages = tabbed("Fit or sweep", {"Fit to people": self.fit, "Sweep settings": self.sweep})
        self.setLayout(box(self.pages))

    def showing(self) -> Report:
        return (self.sweep if self.pages.currentIndex() else self.fit).showing()
