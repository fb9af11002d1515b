"""Explore: fit a model to people, or sweep one or two settings."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from core.errors import InputError
from core.explore.fit import FitResult, fit
from core.explore.fit_report import fit_report
from core.explore.sweep import SweepResult, sweep
from core.explore.sweep_report import sweep_report
from core.models.base import Model
from core.models.segmenter import Segmenter
from core.outputs.report import Report
from core.study.plans import Fit, Range, Sweep
from core.study.study import Study
from core.work import Work
from rrgui.state.session import Session
from rrgui.tabs.exploration import Exploration
from rrgui.widgets.controls import button
from rrgui.widgets.layout import box, tabbed


class FitPage(Exploration):
    task, hint = "Fitting", ""
    purpose = "A fit looks for the settings that bring a model closest to people.\nSet the ranges, then start it."

    def __init__(self, session: Session, journals: Path) -> None:
        self.apply = button("Apply to model", "Puts the best settings in the model panel.", self._apply)
        super().__init__(session, Fit, journals)
        self.buttons.addWidget(self.apply)

    def first_plan(self, model: Model, ranges: list[Range]) -> Fit:
        return Fit(model=model.id, ranges=tuple(ranges))

    def toggle(self) -> None:
        if self.session.study.people or self.worker.busy:
            super().toggle()
        else:
            self._forget()
            self.refuse(InputError("A fit needs people's results. Open them under People."))

    def job(self, study: Study, work: Work, recall: bool = False) -> FitResult:
        return fit(study, work, self.journals, recall)

    def report(self, found: FitResult) -> Report:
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
    task, hint = "Sweeping", "Click a point to load it and step through it."
    purpose = "A sweep maps an outcome over one or two settings.\nSet the ranges, then start it."

    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__(session, Sweep, journals)

    def first_plan(self, model: Model, ranges: list[Range]) -> Sweep:
        compared = self.session.study.people and isinstance(model, Segmenter)
        return Sweep(model=model.id, ranges=(ranges[0], *ranges[1:][-1:]), outcome="rmse" if compared else "accuracy")

    def job(self, study: Study, work: Work, recall: bool = False) -> SweepResult:
        return sweep(study, work, self.journals, recall)

    def report(self, found: SweepResult) -> Report:
        return sweep_report(found)

    def load(self, values: dict[str, float]) -> None:
        super().load(values)
        self.session.step_requested.emit()


class ExploreTab(QWidget):
    def __init__(self, session: Session, journals: Path) -> None:
        super().__init__()
        self.fit, self.sweep = FitPage(session, journals), SweepPage(session, journals)
        self.pages = tabbed("Fit or sweep", {"Fit to people": self.fit, "Sweep settings": self.sweep})
        self.setLayout(box(self.pages))

    def showing(self) -> Report:
        return (self.sweep if self.pages.currentIndex() else self.fit).showing()
