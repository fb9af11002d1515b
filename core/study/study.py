"""A study: what is heard and asked, by which models, in which conditions, and what people did."""

from collections.abc import Mapping
from contextlib import suppress
from threading import Lock
from typing import Any, Literal, Self

from cachetools import LRUCache, cached
from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from core.errors import InputError, error_context
from core.models import MODELS
from core.models.base import MAX_PARTICIPANTS, Model
from core.people.settings import PeopleSettings
from core.settings import Scale, Settings, Spec, setting, specs
from core.streams.design import Design, source_kind
from core.streams.language import Language
from core.streams.material import Source
from core.streams.testing import TestSettings
from core.study.experiment import Condition, Experiment
from core.study.plans import Fit, Plan, Sweep
from core.wording import suggestion

MAX_CONDITIONS = 500
MAX_RUNS = 20_000_000  # participants, over all models and conditions


class Study(Settings):
    format: Literal[1] = 1
    title: str = setting("", "Title", "The study's name.")
    about: str = setting("", "About", "What to look for.")
    citation: str = ""
    seed: int = setting(1, "Seed", "The same seed always gives the same results.", 0, 2**53, slider=(0, 100))
    participants: int = setting(
        256,
        "Participants",
        "Simulated participants in each condition.",
        1,
        MAX_PARTICIPANTS,
        slider=(1, 10_000),
        log=True,
    )
    stream: SerializeAsAny[Source] = Language()
    test: TestSettings = TestSettings()
    experiments: tuple[Experiment, ...] = ()
    people: PeopleSettings | None = None
    models: tuple[SerializeAsAny[Model], ...] = Field(min_length=1, max_length=50)
    fit: Fit | None = None
    sweep: Sweep | None = None

    @field_validator("stream", mode="before")
    @classmethod
    def _stream(cls, given: Any, info: ValidationInfo) -> Any:
        return source_kind(given).model_validate(given, context=info.context) if isinstance(given, Mapping) else given

    @field_validator("models", mode="before")
    @classmethod
    def _models(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            raise ValueError("write each model under [[models]], with two pairs of brackets")
        return [_model(entry, number) for number, entry in enumerate(given, 1)]

    @field_validator("experiments")
    @classmethod
    def _files(cls, experiments: tuple[Experiment, ...], info: ValidationInfo) -> tuple[Experiment, ...]:
        return tuple(experiment.with_files(info.context) for experiment in experiments)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        _check_distinct("models", "label", [model.id for model in self.models])
        _check_distinct("experiments", "name", [experiment.name for experiment in self.experiments])
        if sum(len(experiment.names) for experiment in self.experiments) > MAX_CONDITIONS:
            raise ValueError(f"experiments: the limit is {MAX_CONDITIONS} conditions")
        if len(self.conditions) * sum(map(self.size, self.models)) > MAX_RUNS:
            raise ValueError(f"participants: the limit is {MAX_RUNS:,} over all models and conditions")
        for name, plan in (("fit", self.fit), ("sweep", self.sweep)):
            if plan:
                with error_context(name):
                    self._check_ranges(plan)
        return self

    def _check_ranges(self, plan: Plan) -> None:
        known = self.adjustable(plan.model)
        for span in plan.ranges:
            if span.setting not in known:
                raise InputError(f"'{span.setting}' cannot be varied here. {suggestion(span.setting, list(known))}")
            low, high = known[span.setting].limits or (0, 0)
            if not low <= span.low < span.high <= high:
                raise InputError(f"the range of {span.setting} must lie between {low:g} and {high:g}")
        if len({span.setting for span in plan.ranges}) < len(plan.ranges):
            raise InputError("a setting is there twice")

    @property
    @cached(LRUCache(32), key=lambda s: (s.seed, s.stream, s.test, s.experiments), lock=Lock())
    def conditions(self) -> tuple[Condition, ...]:
        """Shared by all the studies that differ only in their models, as those of a drag or a fit do."""
        if not self.experiments:
            return (Condition("", "", "", Design(self.stream, self.test, self.seed, "")),)
        return tuple(self._condition(e, *level) for e in self.experiments for level in zip(e.names, e.values or [None]))

    def _condition(self, experiment: Experiment, name: str, value: Any) -> Condition:
        changes, (section, key) = experiment.changes(value), experiment.varied
        with error_context(f"experiment {experiment.name}"):
            stream, test = self.stream.replace(**changes["stream"]), self.test.replace(**changes["test"])
            varied = test if section == "test" else stream
            if reason := varied.unused().get(key):
                raise InputError(
                    f"it varies {key}, which has no effect because {reason}; change or remove it under Study"
                )
        spec = specs(type(varied)).get(key)
        what = experiment.title or experiment.name
        if key and not experiment.title and len(self.experiments) == 1:
            what = spec.label if spec and not experiment.labels else ""
        # Names are left out of the address of its random numbers, so that renaming changes no result.
        level = getattr(varied, key, "")
        seed_name = f"{key}={getattr(level, 'checksum', level)}" if key else ""
        caption = " = ".join(part for part in (what, name) if part)
        return Condition(experiment.name, name, caption, Design(stream, test, self.seed, seed_name))

    def size(self, model: Model) -> int:
        return model.participants or self.participants

    def model(self, label: str) -> Model:
        labels = [model.id for model in self.models]
        if label and label not in labels:
            raise InputError(f"there is no model '{label}'. {suggestion(label, labels)}")
        return self.models[labels.index(label) if label else 0]

    def overridden(self, section: str) -> set[str]:
        """The keys of "stream" or "test" that every experiment sets for itself."""
        own = [set(experiment.changes(None)[section]) for experiment in self.experiments]
        return set.intersection(*own) if own else set()

    def adjustable(self, label: str) -> dict[str, Spec]:
        """The numbers that a fit or a sweep can vary, by the name that a Range gives them."""
        model = self.model(label)
        fixed = {"participants", *model.unused()}
        found = {key: spec for key, spec in specs(type(model)).items() if spec.scale and key not in fixed}
        fixed = self.overridden("stream") | set(self.stream.unused()) | set(model.ignores)
        return found | {f"stream.{k}": s for k, s in specs(type(self.stream)).items() if s.scale and k not in fixed}

    def scales(self, plan: Plan) -> dict[str, Scale]:
        known = self.adjustable(plan.model)
        return {r.setting: Scale(r.low, r.high, r.log, known[r.setting].type is int) for r in plan.ranges}

    def with_model(self, label: str, model: Model) -> "Study":
        """With `model` in the place of the one that has this label."""
        old = self.model(label)
        plans = {"fit": self.fit, "sweep": self.sweep}
        renamed = {key: p.replace(model=model.id) for key, p in plans.items() if p and p.model == old.id}
        return self.revised(models=[model if other is old else other for other in self.models], **renamed)

    def with_values(self, label: str, values: Mapping[str, Any]) -> "Study":
        """With settings, named as in a Range, changed."""
        stream = {key.removeprefix("stream."): value for key, value in values.items() if key.startswith("stream.")}
        own = {key: value for key, value in values.items() if not key.startswith("stream.")}
        study = self.replace(stream=self.stream.replace(**stream)) if stream else self
        return study.with_model(label, self.model(label).replace(**own))

    def basis(self, plan: Plan) -> "Study":
        """All that a fit or a sweep depends on: its one model, and not the present values of what it varies."""
        bare = self.replace(title="", about="", models=[self.model(plan.model)], fit=None, sweep=None)
        return bare.with_values("", {key: scale.value(0) for key, scale in self.scales(plan).items()})

    def revised(self, **changes: Any) -> "Study":
        """Like `replace`, but lets go of a fit or a sweep that the changes leave without its model or setting."""
        plans = {name: changes.pop(name, getattr(self, name)) for name in ("fit", "sweep")}
        study = self.replace(**changes, fit=None, sweep=None)
        for name, plan in plans.items():
            if plan:
                with suppress(InputError):
                    study = study.replace(**{name: plan})
        return study


def _check_distinct(section: str, key: str, names: list[str]) -> None:
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"{section}: two are called '{twice}'; give each its own {key}")


def _model(entry: Any, number: int) -> Model:
    if isinstance(entry, Model):
        return entry
    name = str(entry.get("name", "")) if isinstance(entry, Mapping) else ""
    with error_context(f"models[{number}]"):
        if name not in MODELS:
            raise InputError(f"name: there is no model '{name}'. {suggestion(name, list(MODELS))}")
        return MODELS[name].parse(entry)
