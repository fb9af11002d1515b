"""Runs a model over a line or a grid of settings."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import Cancelled, InputError, error_context
from core.explore.journal import Journal, plan_journal
from core.explore.outcomes import learned_once, outcomes
from core.running.run import run_each
from core.study.matching import matched
from core.study.plans import OUTCOMES, Sweep
from core.study.study import Study
from core.tasks import tasks_for
from core.work import Work

Point = tuple[int, ...]


@dataclass(frozen=True)
class SweepResult:
    """A sweep, as far as it has got."""

    study: Study
    plan: Sweep
    axes: dict[str, list[float]]
    done: dict[Point, dict[str, Any]]  # every outcome of each finished point, and its problem if it is impossible
    journal: Journal

    @property
    def points(self) -> list[Point]:
        return list(product(*(range(len(values)) for values in self.axes.values())))

    @property
    def journals(self) -> list[Path]:
        return [self.journal.path]

    @property
    def finished(self) -> bool:
        return len(self.done) == math.prod(map(len, self.axes.values()))

    def values(self, point: Point) -> dict[str, float]:
        return {key: values[at] for (key, values), at in zip(self.axes.items(), point)}


def sweep(study: Study, work: Work, journals: Path, recall: bool = False, **_: object) -> SweepResult:
    """If cancelled, it returns the points it has. It resumes from its journal in the folder `journals`."""
    assert study.sweep
    plan, alone = study.sweep, study.basis(study.sweep)
    axes = {
        key: sorted(set(map(scale.value, np.linspace(0, 1, span.steps).tolist())))
        for (key, scale), span in zip(study.scales(plan).items(), plan.ranges)
    }
    matched(study)  # a fault in people's results is no fault of any one point
    journal = plan_journal(journals, study, plan, recall)
    blank = dict.fromkeys(OUTCOMES, math.nan)
    done = {point: blank | found for point, found in journal.entries.items() if plan.outcome in found}
    result, tasks = SweepResult(study, plan, axes, done, journal), tasks_for(OUTCOMES)
    can_wait = [task for task in tasks if task not in tasks_for([plan.outcome])]  # so is left out where it is costly
    points, under_way = result.points, deque[Point]()

    def finish(point: Point, found: dict[str, Any]) -> None:
        journal.add(point, found)
        result.done[point] = blank | found
        work.report(len(result.done) / len(points), lambda: replace(result, done=dict(result.done)))

    def variants() -> Iterator[Study]:
        for point in [point for point in points if point not in result.done]:
            try:
                variant = _possible(alone, result.values(point))
            except InputError as error:
                finish(point, _blank(error))
            else:
                under_way.append(point)
                yield variant

    with suppress(Cancelled):
        while not result.finished:
            journal.check_open()
            try:
                learned = learned_once(alone, plan, work, tasks, can_wait)
                for results in run_each(variants(), work, tasks, learned, can_wait):
                    finish(under_way.popleft(), outcomes(results) | {"problem": ""})
            except InputError as error:  # a later language is impossible, or a model met its limit
                if not under_way:
                    raise
                finish(under_way[0], _blank(error))
                under_way.clear()
    return result


def _possible(study: Study, values: dict[str, float]) -> Study:
    """The study with these settings, unless even their first language cannot be made."""
    study = study.with_values("", values)
    for condition in study.conditions:
        with error_context(condition.caption):
            study.models[0].adapted(condition.design).material(0)
    return study


def _blank(error: InputError) -> dict[str, Any]:
    return dict.fromkeys(OUTCOMES, math.nan) | {"problem": str(error)}
