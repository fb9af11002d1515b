"""The conditions that a study's experiments make of its design."""

from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from core.errors import InputError, error_context
from core.settings import specs
from core.streams.design import Design
from core.streams.material import Source
from core.streams.testing import TestSettings
from core.study.experiment import Condition, Experiment


@cached(LRUCache(64), lock=Lock())
def conditions_of(
    stream: Source, test: TestSettings, experiments: tuple[Experiment, ...], seed: int
) -> tuple[Condition, ...]:
    """Shared by all the studies that differ only in their models, as those of a drag or a fit do."""
    if not experiments:
        return (Condition("", "", "", Design(stream, test, seed, "")),)
    return tuple(
        _condition(stream, test, seed, experiment, name, value, len(experiments) == 1)
        for experiment in experiments
        for name, value in zip(experiment.names, experiment.values or [None])
    )


def _condition(
    stream: Source, test: TestSettings, seed: int, experiment: Experiment, name: str, value: Any, alone: bool
) -> Condition:
    changes, (section, key) = experiment.changes(value), experiment.varied
    with error_context(f"experiment {experiment.name}"):
        stream, test = stream.replace(**changes["stream"]), test.replace(**changes["test"])
        varied = test if section == "test" else stream
        if reason := varied.unused().get(key):
            raise InputError(f"it varies {key}, which has no effect because {reason}; change or remove it under Study")
    spec = specs(type(varied)).get(key)
    what = experiment.title or experiment.name
    if key and not experiment.title and alone:
        what = spec.label if spec and not experiment.labels else ""
    # Names are left out of what its random numbers depend on, so that renaming changes no result.
    level = getattr(varied, key, "")
    seed_name = f"{key}={getattr(level, 'checksum', level)}" if key else ""
    caption = " = ".join(part for part in (what, name) if part)
    return Condition(experiment.name, name, caption, Design(stream, test, seed, seed_name))
