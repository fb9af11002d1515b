"""A user's model as an entry of a study, with settings, batches and a trace like those of any other model."""

import threading
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np

from core.errors import InputError, error_context
from core.models import MODELS
from core.models.cohort import Audience, Cohort
from core.models.learner import Learner
from core.models.segmenter import Segmenter
from core.models.trace import Probe, Trace
from core.plugins import participants
from core.plugins.code import Code, digest
from core.plugins.contract import Declaration, Setting
from core.plugins.learner import PluginLearner, lesson_of
from core.plugins.processes import call
from core.plugins.trace import PluginTrace
from core.settings import setting
from core.streams.material import Material

OFFERS = {"memory": {"memory", "memory_size", "segment"}, "explain": set[str](), "segment": {"segment"}}
FAMILIES: dict[tuple[Code, str], type["PluginModel"]] = {}  # every version of every plug-in that this process has had
_lock = threading.Lock()


class PluginModel(Segmenter):
    """Holds the settings of a user's model. Its participants live in helper processes."""

    source_code: ClassVar[Code]
    declaration: ClassVar[Declaration]

    plugin: str = ""  # the name of its file or package
    fingerprint: str = ""  # of its source

    def __reduce__(self) -> tuple:
        return _rebuilt, (self.source_code, self.declaration, self.entries())

    def key_without(self, *ignored: str) -> str:
        return digest(part.encode() for part in (super().key_without(*ignored), self.name, self.source_code.key))

    def lesson(self, material: Material) -> participants.Lesson:
        settings = {key: getattr(self, key) for key in self.declaration.settings}
        return lesson_of(self.name, settings, material, "segment" in self.declaration.methods)

    def cuts_by(self, held_out: bool) -> str:
        return "its own cuts" if "segment" in self.declaration.methods else super().cuts_by(held_out)

    def cost(self, material: Material) -> float:
        """A guess that no clock enters, since results must not depend on the computer."""
        return 1e-4 + 5e-7 * len(material.stream)

    def start(self, material: Material, key: np.uint64) -> Any:
        raise NotImplementedError("a plug-in's participants cannot be stepped in this process")

    def learn(self, material: Material, key: np.uint64) -> Any:
        return self.cohort([Audience(0, material, np.array([key]))]).learners[0][0]

    def cohort(self, audiences: Sequence[Audience]) -> Cohort:
        seeds = [(keys if self.stochastic else keys[:1]).tolist() for _, _, keys in audiences]
        lessons = [self.lesson(material) for _, material, _ in audiences]
        found = call(self.source_code, participants.learn, list(zip(lessons, seeds)))
        answers = {key: one for keys, some in zip(seeds, found) for key, one in zip(keys, some)}

        def learned(material: Material, key: np.uint64) -> Learner:
            return PluginLearner(material, answers[int(key)])

        return Cohort(audiences, learned, self.stochastic)

    def trace(self, material: Material, key: np.uint64, probe: Probe | None = None) -> Trace:
        lesson, cuts = self.lesson(material), "segment" in self.offers
        return PluginTrace(self.source_code, lesson, material, int(key), probe or (lambda _: []), cuts)


def family(code: Code, declared: Declaration) -> type[PluginModel]:
    """The class of a plug-in's entries, which is the same for the same code."""
    with _lock:
        if (code, declared.name) not in FAMILIES:
            with error_context(f"{code.origin}: {declared.name}", "models"):
                FAMILIES[code, declared.name] = _family(code, declared)
        return FAMILIES[code, declared.name]


def _rebuilt(code: Code, declared: Declaration, entries: dict[str, Any]) -> PluginModel:
    return family(code, declared).parse(entries)


def _family(code: Code, declared: Declaration) -> type[PluginModel]:
    if declared.name in MODELS:
        raise InputError("a built-in model has this name; give yours another")
    fixed = {"name": declared.name, "plugin": code.origin, "fingerprint": code.fingerprint}
    fields: dict[str, tuple[Any, Any]] = {key: (Literal[value], value) for key, value in fixed.items()}
    for key, one in declared.settings.items():
        with error_context(key):
            fields[key] = _field(key, one)
    body = {"__module__": __name__, "__annotations__": {key: kind for key, (kind, _) in fields.items()}}
    made: Any = type("Plugin", (PluginModel,), body | {key: default for key, (_, default) in fields.items()})
    made.source_code, made.declaration, made.stochastic = code, declared, declared.stochastic
    made.title, made.summary, made.citation = declared.title, declared.summary, declared.citation
    made.offers = frozenset({"scores"}.union(*(OFFERS[method] for method in declared.methods)))
    made.parse({key: one.default for key, one in declared.settings.items()})
    return made


def _field(key: str, one: Setting) -> tuple[Any, Any]:
    """A setting's type and field."""
    if key in PluginModel.model_fields:
        raise InputError("every model has this key already; leave it out, or give yours another name")
    if hasattr(PluginModel, key) or key in PluginModel.__class_vars__ or key.startswith(("_", "model_")):
        raise InputError("rrgui uses this name itself; give the setting another")
    if one.type not in (float, int, bool, str):
        raise InputError("a setting must be a float, an int, a bool or a str")
    label = str(one.label or (key if len(key) < 3 else key.replace("_", " ").capitalize()))
    if one.choices or one.type in (bool, str):
        return Literal[one.choices] if one.choices else one.type, setting(one.default, label, str(one.help))
    low, high, slider = _limits(one)
    default = float(one.default) if one.type is float and isinstance(one.default, Real) else one.default
    return one.type, setting(default, label, str(one.help), low, high, symbol=one.symbol, slider=slider, log=one.log)


def _limits(one: Setting) -> tuple[float, float, tuple[float, float]]:
    try:
        low, high = one.type(one.low), one.type(one.high)
        first, last = map(one.type, one.slider or (low, high))
    except (TypeError, ValueError, OverflowError):
        raise InputError('a number needs its limits, as in rrgui.setting(0.5, "Label", "Help.", 0, 1)') from None
    if not low <= first < last <= high or not np.isfinite([low, high]).all():
        raise InputError("its limits must be finite and rise, with those of its slider between them")
    if one.log and first <= 0:
        raise InputError("a logarithmic slider must start above 0; give it one such as slider=(0.001, 1)")
    return low, high, (first, last)
