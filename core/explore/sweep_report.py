"""The table and the figure of a sweep."""

import math

import numpy as np

from core.explore.sweep import SweepResult
from core.outputs.figure import VERMILION, Axis, Figure, Heat, Panel, Series
from core.outputs.notes import Note
from core.outputs.report import Report
from core.outputs.table import Table, filled, table
from core.study.plans import OUTCOMES
from core.wording import counted

WHY_BLANK = {
    "r": "there are no people to compare with, or the curve is flat within its simulation error",
    "rmse": "there are no people to compare with, or a condition has no accuracy",
    "accuracy": "there is no test, or nothing to score",
    "memory_size": "the model has no list of segments",
    "trials_to_criterion": "no learning curve reaches the criterion there",
}


def sweep_report(result: SweepResult) -> Report:
    points, notes = list(result.done.values()), []
    if not result.finished:
        notes.append(f"Unfinished: {len(points):,} of {len(result.points):,} points are done.")
    if problems := [point["problem"] for point in points if point["problem"]]:
        notes.append(f"Blank at {counted(len(problems), 'point')} that cannot be run, as here: {problems[0]}.")
    if blank := sum(math.isnan(point[result.plan.outcome]) for point in points) - len(problems):
        reason = WHY_BLANK.get(result.plan.outcome, "the model cannot do that task on this stream")
        notes.append(f"Blank at {counted(blank, 'point')} because {reason}.")
    report = Report(notes=result.journal.notes + list(map(Note, notes)))
    report.add_table("sweep", "Sweep", _points, result)
    report.add_figure("sweep", "Sweep", _map, result, hint="Click a point to load it and step through it.")
    return report


def _points(result: SweepResult) -> Table:
    model = result.study.model(result.plan.model).id
    found = table({"model": model} | result.values(point) | result.done[point] for point in sorted(result.done))
    return filled(found, *(name for name in OUTCOMES if name != result.plan.outcome))


def _ticks(values: list[float]) -> list[str]:
    """With the fewest digits, from two, that tell them apart."""
    texts = (
        [f"{value if value == int(value) else float(f'{value:.{n}g}'):,.10g}" for value in values] for n in (2, 3, 4)
    )
    return next((some for some in texts if len(set(some)) == len(some)), list(map(str, values)))


def _best(grid: np.ndarray, outcome: str) -> list[Series]:
    """Marks the closest fit to people."""
    if outcome not in ("r", "rmse") or np.isnan(grid).all():
        return []
    x, y = np.unravel_index(np.nanargmax(grid if outcome == "r" else -grid), grid.shape)
    return [Series([x], [y], "Best", VERMILION, "points")]


def _map(result: SweepResult) -> Figure:
    model, outcome = result.study.model(result.plan.model), result.plan.outcome
    known, name = result.study.adjustable(model.id), OUTCOMES[outcome]
    axes = [Axis.of(_ticks(values), known[key].title, most=10) for key, values in result.axes.items()]
    grid = np.full([len(values) for values in result.axes.values()], np.nan)
    for point, outcomes in result.done.items():
        grid[point] = outcomes[outcome]
    targets = [result.values(point) for point in result.points]
    if len(axes) == 2:
        return Figure([Panel(_best(grid, outcome), axes[0], axes[1], model.caption, heat=Heat(grid, name, targets))])
    curve = Series(np.arange(len(grid)), grid, style="joined", targets=targets)
    return Figure([Panel([curve], axes[0], Axis(name), model.caption)])
