"""One experiment: the setting that it varies, and its values."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args, get_origin

from PySide6.QtWidgets import QGroupBox

from core.errors import InputError
from core.settings import Spec, specs
from core.streams.corpus import Corpus
from core.study.experiment import Experiment, written
from core.study.study import Study
from rrgui.panels.fields import Line
from rrgui.panels.form import rows
from rrgui.panels.numbers import typed_numbers
from rrgui.state.session import Session
from rrgui.widgets.controls import Dropdown, Message, button, tip
from rrgui.widgets.dialogs import ask_files
from rrgui.widgets.layout import box, row


def variables(study: Study) -> dict[str, Spec]:
    """The settings that an experiment can vary, by the name that it gives them."""
    stream, test = (
        {k: s for k, s in specs(type(part)).items() if k not in {*part.unused(), "encoding"}}
        for part in (study.stream, study.test)
    )
    return stream | {f"test.{key}": spec for key, spec in test.items()}


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.replace(";", ",").split(",") if part.strip()]


def _values(text: str, spec: Spec) -> list[Any]:
    """Commas part the conditions; if each is a list itself, semicolons do."""
    if get_origin(spec.type) is tuple:
        lists = [part for part in text.split(";") if part.strip()]
        if get_args(spec.type)[0] is str:
            return [[word.strip() for word in part.split(",")] for part in lists]
        return [typed_numbers(part, True) for part in lists]
    if spec.scale:
        return typed_numbers(text, spec.type is int, spec.limits)
    parts = _parts(text)
    return [{"true": True, "false": False}.get(part.lower(), part) if spec.type is bool else part for part in parts]


def _text(values: tuple[Any, ...]) -> str:
    if any(isinstance(value, list | tuple) for value in values):
        return "; ".join(", ".join(map(written, value)) for value in values)
    return ", ".join(map(written, values))


def first_values(study: Study, vary: str) -> list[Any]:
    if not vary:
        return []
    spec = variables(study)[vary]
    now = getattr(study.test if vary.startswith("test.") else study.stream, spec.key)
    if 0 < len(spec.choices) <= 5 or spec.type is bool:
        return list(spec.choices) or [True, False]
    if spec.scale and spec.limits:
        return sorted({now, min(2 * now or 1, spec.limits[1]), max(spec.type(now / 2), spec.limits[0])})
    return [list(now) if isinstance(now, tuple) else now]


class ExperimentEditor(QGroupBox):
    def __init__(self, session: Session, at: int) -> None:
        super().__init__()
        self.session, self.at = session, at
        self.name = Line("Experiment's name", lambda name: self._try(lambda: {"name": name}))
        self.vary = Dropdown("What it varies", self._vary)
        self.values = Line("Values", lambda text: self._try(partial(self._typed, text)))
        self.values.setToolTip(
            tip("One for each condition, with commas between; for lists, such as word lengths, semicolons.")
        )
        self.labels = Line("Names of the conditions", lambda text: self._try(lambda: {"labels": _parts(text)}))
        self.labels.setPlaceholderText("The values")
        self.labels.setToolTip(tip("What figures, and the Condition column of people's results, call the conditions."))
        self.heading = Line("Title of its panel", lambda title: self._try(lambda: {"title": title}))
        self.also, self.trouble = Message(), Message()
        fields = rows()
        fields.addRow("Experiment", row((self.name, 1), button("Remove", "Removes this experiment.", self._remove)))
        fields.addRow("Varies", self.vary)
        fields.addRow("Values", self.values)
        fields.addRow("Names", self.labels)
        fields.addRow("Title", self.heading)
        self.setLayout(box(fields, self.also, self.trouble, margin=6, spacing=3))

    @property
    def experiment(self) -> Experiment:
        return self.session.study.experiments[self.at]

    def _try(self, changes: Callable[[], dict[str, Any]]) -> None:
        experiments = list(self.session.study.experiments)
        if self.at >= len(experiments):
            return
        try:
            experiments[self.at] = self.experiment.replace(**changes())
            self.session.edit(experiments=experiments)
        except InputError as error:
            self.trouble.say(error, bad=True)

    def _typed(self, text: str) -> dict[str, Any]:
        values, labels = _values(text, variables(self.session.study)[self.experiment.vary]), self.experiment.labels
        return {"values": values, "labels": labels if len(labels) == len(values) else ()}

    def _vary(self, vary: str) -> None:
        if vary == "file":
            if names := list(map(str, ask_files(self, "A stream file for each condition"))):
                self._try(lambda: {"vary": vary, "values": names, "labels": ()})
            self.show_experiment(self.trouble.text())
        elif vary != self.experiment.vary:
            values = first_values(self.session.study, vary)
            self._try(lambda: {"vary": vary, "values": values, "labels": (), "title": ""})

    def _remove(self) -> None:
        others = [other for other in self.session.study.experiments if other is not self.experiment]
        self.session.attempt(lambda: self.session.edit(experiments=others))

    def show_experiment(self, trouble: str = "") -> None:
        study, experiment = self.session.study, self.experiment
        known = variables(study)
        options = {"": "Nothing"} | {key: f"Test: {s.label}" if "." in key else s.label for key, s in known.items()}
        if isinstance(study.stream, Corpus) and study.stream.file:
            options["file"] = "Stream files…"
        options.setdefault(experiment.vary, experiment.vary)
        self.vary.offer(options, experiment.vary)
        self.name.show_value(experiment.name)
        self.values.show_value(_text(experiment.values))
        self.labels.show_value(", ".join(experiment.labels))
        self.labels.setEnabled(bool(experiment.vary))
        self.heading.show_value(experiment.title)
        self.values.setEnabled(experiment.vary in known)
        own = ", ".join([*experiment.stream, *experiment.test])
        self.also.say(f"The study file also gives it its own {own}." if own else "")
        self.trouble.say(trouble, bad=True)
