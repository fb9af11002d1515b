"""Runs a model over a line or a grid of settings, keeping a journal from which it can resume."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from core.errors import Cancelled, blaming
from core.plans import Sweep
from core.results import Results
from core.run import run_each
from core.saving import explained
from core.study import Study
from core.work import Work

Point = tuple[int, ...]


@dataclass(frozen=True)
class Sweeping:
    study: Study
    plan: Sweep
    axes: dict[str, list[float]]
    done: dict[Point, dict[str, float]]  # every outcome of each finished point
    journal: Path

    @property
    def points(self) -> list[Point]:
        return list(product(*(range(len(values)) for values in self.axes.values())))

    @property
    def finished(self) -> bool:
        return len(self.done) == math.prod(map(len, self.axes.values()))

    def values(self, point: Point) -> dict[str, float]:
        return {key: values[at] for (key, values), at in zip(self.axes.items(), point)}


def sweep(study: Study, work: Work, journals: Path) -> Sweeping:
    """If cancelled, it returns the points it has. They are also in a file in `journals`, for the next try."""
    assert study.sweep
    plan, model = study.sweep, study.model(study.sweep.model)
    known, axes = study.adjustable(model), {}
    for span in plan.ranges:
        axes[span.setting] = sorted(
            set(map(span.scale(known[span.setting]).value, np.linspace(0, 1, span.steps).tolist()))
        )
    alone = study.basis(plan)
    journal = journals / f".sweep-{alone.replace(sweep=Sweep(ranges=plan.ranges)).digest}.jsonl"
    with explained(journal):
        sweeping = Sweeping(study, plan, axes, _finished(journal), journal)
        points = sweeping.points
        todo = [point for point in points if point not in sweeping.done]

        def variants() -> Iterator[Study]:
            for point in todo:
                with blaming("sweep"):
                    yield alone.with_values("", sweeping.values(point))

        journals.mkdir(parents=True, exist_ok=True)
        with journal.open("a") as file, suppress(Cancelled):
            for point, results in zip(todo, run_each(variants(), work)):
                sweeping.done[point] = _outcomes(results)
                print("\n" + json.dumps([point, sweeping.done[point]]), end="", file=file, flush=True)
                work.report(len(sweeping.done) / len(points), lambda: replace(sweeping, done=dict(sweeping.done)))
    return sweeping


def _finished(journal: Path) -> dict[Point, dict[str, float]]:
    done = {}
    for line in journal.read_text().split("\n") if journal.exists() else ():
        with suppress(ValueError):  # a line that was cut short
            point, outcomes = json.loads(line)
            done[tuple(point)] = outcomes
    return done


def _outcomes(results: Results) -> dict[str, float]:
    """Means over the conditions."""
    cells = results.cells
    return {
        "accuracy": float(np.mean([cell.mean() for cell in cells])),
        **results.score(results.study.models[0])._asdict(),
        "memory_size": float(np.mean([cell.mean("memory_size") for cell in cells])),
        "trials_to_criterion": float(np.mean([cell.trials_to_criterion for cell in cells])),
    }
