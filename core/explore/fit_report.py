"""The tables and figures of a fit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from core.explore.fit import Attempt, FitResult
from core.outputs.figure import BLUE, GREY, INK, VERMILION, Axis, Figure, Panel, Series
from core.outputs.notes import Note
from core.outputs.report import Report, ReportItem
from core.outputs.table import Table, table
from core.report.figures import conditions
from core.running.results import Results
from core.study.study import Study
from core.wording import counted, number

DOTS = 500  # of one kind in one panel
AS_GOOD = {"rmse": "an RMSE within 10% of the best", "r": "an r within .02 of the best"}


def _close(fitting: FitResult) -> list[Attempt]:
    search = fitting.searches[0]
    limit = search.best.loss * 1.1 if fitting.plan.objective == "rmse" else search.best.loss + 0.02
    return [attempt for attempt in search.attempts if attempt.loss <= limit]


def fit_report(fitting: FitResult) -> Report:
    main, found = fitting.searches[0], Report()
    notes = list(fitting.journal.notes)
    assert main.curves
    found.figures["fit"] = ReportItem("Best curves", partial(_curves, fitting.study, fitting.plan.model, main.curves))
    found.figures["fit_landscape"] = ReportItem(
        "What fits about as well", partial(_landscape, fitting, main.curves.floor)
    )
    found.tables["fit"] = ReportItem("Fit", partial(_fits, fitting))
    found.tables["fit_attempts"] = ReportItem("Every attempt", partial(_attempts, fitting))
    if not fitting.finished:
        notes.append(_progress(fitting))
    best = ", ".join(f"{key} = {value:g}" for key, value in main.best.values.items())
    if main.tested:
        scores = f"On fresh languages and seeds: RMSE {number(main.tested.rmse, 3)}, r {number(main.tested.r)}."
    else:
        scores = "The curves are on the search's own languages, so they flatter it."
    notes.append(f"Best of {len(main.attempts):,} attempts: {best}. {scores}")
    if not math.isnan(main.curves.floor):
        notes.append(
            f"The noise in the human means is {number(main.curves.floor, 3)}: even a true model would miss by that."
        )
    if held := [search.tested.rmse for search in fitting.searches[1:] if search.tested]:
        notes.append(f"Mean RMSE on {counted(len(held), 'held-out experiment')}: {number(fmean(held), 3)}.")
    close = _close(fitting)
    spans = {key: [attempt.values[key] for attempt in close] for key in main.best.values}
    listed = ", ".join(f"{key} {min(values):.3g} to {max(values):.3g}" for key, values in spans.items())
    notes.append(f"Attempts with {AS_GOOD[fitting.plan.objective]} span {listed}.")
    found.notes = [Note(text, "info") for text in notes]
    return found


def _progress(fitting: FitResult) -> str:
    if (made := len(fitting.searches[0].attempts)) < fitting.plan.evaluations:
        return f"Unfinished: {made:,} of {fitting.plan.evaluations:,} attempts are done."
    held = sum(search.tested is not None for search in fitting.searches[1:])
    return f"Unfinished: {held} of {fitting.folds - 1} experiments have been held out."


def _curves(study: Study, label: str, results: Results) -> Figure:
    """Under the names that the study has now."""
    model = results.study.models[0].replace(label=study.model(label).label)
    cells = [replace(cell, model=model) for cell in results.cells]
    renamed = results.study.replace(models=[model], people=study.people)
    return conditions(replace(results, study=renamed, cells=cells), [model])


def _fits(fitting: FitResult) -> Table:
    rows = []
    for search in fitting.searches:
        r, rmse = search.tested or (math.nan, math.nan)
        rows.append(
            {"model": fitting.study.model(fitting.plan.model).id, "held_out": search.held_out or "none"}
            | search.best.values
            | {"rmse_train": search.best.score.rmse, "rmse_test": rmse, "r_train": search.best.score.r, "r_test": r}
            | {"noise_floor": search.curves.floor if search.curves else math.nan, "evaluations": len(search.attempts)}
        )
    return table(rows)


def _attempts(fitting: FitResult) -> Table:
    return table(
        {"held_out": search.held_out or "none", "attempt": at} | attempt.values | attempt.score._asdict()
        for search in fitting.searches
        for at, attempt in enumerate(search.attempts, 1)
    )


def _thinned(attempts: list[Attempt]) -> list[Attempt]:
    return attempts[:: len(attempts) // DOTS + 1]


def _landscape(fitting: FitResult, floor: float) -> Figure:
    search, objective = fitting.searches[0], fitting.plan.objective
    panels: list[Panel] = []
    known, best = fitting.study.adjustable(fitting.plan.model), np.nan_to_num(getattr(search.best.score, objective))
    limits = (0.9 * np.nanmin([best, floor]), 2.5 * best + 0.005) if objective == "rmse" else (min(best, 0.9) - 0.25, 1)
    groups: tuple[tuple[Sequence[Attempt], str, str], ...] = (
        (_thinned(search.attempts), "Tried", GREY),
        (_thinned(_close(fitting)), "About as good", BLUE),
        ([search.best], "Best", VERMILION),
    )
    for key, scale in fitting.study.scales(fitting.plan).items():
        series = [
            Series(
                [scale.share(attempt.values[key]) for attempt in some],
                [getattr(attempt.score, objective) for attempt in some],
                label,
                colour,
                "points" if label == "Best" else "dots",
                targets=[attempt.values for attempt in some],
            )
            for some, label, colour in groups
        ]
        if objective == "rmse" and not math.isnan(floor):
            series.append(Series([-1, 2], [floor, floor], "Noise in the human means", INK, dashed=True))
        ticks = [(at, f"{scale.value(at, 2):g}") for at in (0, 0.5, 1)]
        up = Axis("RMSE" if objective == "rmse" else "r", limits)
        panels.append(Panel(series, Axis(known[key].title, (-0.08, 1.08), ticks), up))
    return Figure.alike(panels, columns=4)
