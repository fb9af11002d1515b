"""The figures that any model gives."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from core.models.base import Model
from core.outputs.figure import BLUE, GREY, INK, PALETTE, Axis, Figure, Panel, Series
from core.people.reading import Group
from core.running.participant import Participant, Target
from core.running.results import Results
from core.running.scoring import margin
from core.settings import specs
from core.study.experiment import Condition
from core.study.study import Study
from core.wording import number, shortened

DOTS = 2500  # simulated participants in one figure
LETTERS = 99  # of a note, across three panels
ACCURACY = "Proportion correct"


class Strip(NamedTuple):
    """Conditions that share a panel."""

    title: str
    conditions: list[Condition]
    axis: Axis
    ordered: bool  # whether they lie on a scale, along which a line makes sense

    @property
    def experiments(self) -> list[str]:
        return list(dict.fromkeys(condition.experiment for condition in self.conditions))


def look(study: Study, model: Model) -> dict:
    """A model looks the same in every figure."""
    at = [other.id for other in study.models].index(model.id)
    return {
        "label": model.caption,
        "colour": PALETTE[at % len(PALETTE)],
        "dashed": at // len(PALETTE) % 2 == 1,
    }


def strips(study: Study) -> list[Strip]:
    """One for each experiment that varies something, and one for all the other conditions."""
    found = []
    for experiment in study.experiments:
        if experiment.vary:
            section, key = experiment.varied
            spec = specs(type(study.test if section == "test" else study.stream)).get(key)
            some = [condition for condition in study.conditions if condition.experiment == experiment.name]
            axis = Axis.of(experiment.names, spec.label if spec and not experiment.labels else "", most=12)
            title = experiment.title or (experiment.name if len(study.experiments) > 1 else "")
            found.append(Strip(title, some, axis, bool(spec and spec.scale and not experiment.labels)))
    if rest := [condition for condition in study.conditions if not condition.value]:
        found.append(Strip("", rest, Axis.of([condition.caption for condition in rest]), False))
    return found


def accuracy_axis(drawn: Sequence[Series], lines: int) -> Axis:
    """From just under chance to 1, or as far as the series need, with room below for `lines` of a note."""
    values = np.concatenate([*(np.asarray(series.y, float) for series in drawn), [0.5, 1]])
    ends = [np.maximum(series.y - series.spread, 0) for series in drawn if series.spread is not None]
    low, high = np.nanmin(np.concatenate([values, *ends])), np.nanmax(values)
    return Axis(ACCURACY, (min(0.4, low - (high - low) * 0.11 * max(lines, 0.6)), high + 0.03))


def fit_text(r: float, rmse: float, points: float) -> str:
    return f"r = {number(r)}, RMSE = {number(rmse, 3)}" if points > 2 else f"RMSE = {number(rmse, 3)}"


def fit_lines(fits: Sequence[tuple[str, str]], width: int) -> list[str]:
    """From names and their fits. None if they would crowd the panel; a table has them too."""
    lines = [f"{name}: {fit}" if name else fit for name, fit in fits]
    if any(len(line) > width for line in lines):
        lines = [line for name, fit in fits for line in (f"{shortened(name, width - 1)}:", fit)]
    return lines if len(lines) <= 4 else []


def aside(at: int, of: int, beside_people: bool) -> float:
    """How far one of several models' points stands from the middle of its category."""
    return 0.5 * ((at + 1) / (of + 1) - 0.5) + (0.08 if beside_people else 0)


def _caption(study: Study) -> str:
    return study.people.caption if study.people else ""


def people_points(study: Study, across: np.ndarray, groups: Sequence[Group | None]) -> Series:
    means, margins = np.array([(g.mean, margin(g.sem, g.n)) if g else (math.nan, math.nan) for g in groups]).T
    return Series(across, means, _caption(study), INK, "points", margins)


def conditions(results: Results, models: list[Model]) -> Figure:
    found = strips(results.study)
    drawn = [(strip, *_curves(results, models, strip, LETTERS // min(len(found) + 1, 3))) for strip in found]
    up = accuracy_axis([one for _, series, _ in drawn for one in series], max(len(fits) for _, _, fits in drawn))
    return Figure.alike(
        [Panel(series, strip.axis, up, strip.title, "\n".join(fits), 0.5) for strip, series, fits in drawn]
    )


def _curves(results: Results, models: list[Model], strip: Strip, width: int) -> tuple[list[Series], list[str]]:
    """One panel's series, and lines on each model's fit."""
    across, groups = np.arange(len(strip.conditions)), list(map(results.group, strip.conditions))
    series, fits = [people_points(results.study, across, groups)] if any(groups) else [], []
    crowded = len(models) > len(PALETTE)
    for at, model in enumerate(models):
        cells = results.of(model, strip.experiments)
        series.append(
            Series(
                across if strip.ordered else across + aside(at, len(models), any(groups)),
                [cell.mean() for cell in cells],
                style="points" if not strip.ordered or len(cells) == 1 else "line" if crowded else "joined",
                spread=None if crowded else np.array([cell.margin for cell in cells]),
                targets=[Target(model.id, cell.condition.title, 1) for cell in cells],
                **look(results.study, model),
            )
        )
        if len(models) <= 3 and not math.isnan((score := results.score(model, strip.experiments)).rmse):
            fits.append((model.caption if len(models) > 1 else "", fit_text(*score, len(cells))))
    return series, fit_lines(fits, width)


def participants(watched: Participant, results: Results, models: list[Model]) -> Figure:
    """Distributions: a dot for each person and each simulated participant, up to a limit."""
    study = results.study
    if len(models) * len(study.conditions) > 40 and len(models) > 2:  # too crowded to read
        models = [study.model(watched.model.id)]
    width = 0.85 / (len(models) + bool(results.people))
    most = int(np.clip(DOTS // (len(models) * len(study.conditions)), 5, 300))

    def cloud(places: np.ndarray, samples: Sequence[Any]) -> np.ndarray:
        """Rows of x and of y. The golden ratio scatters the dots evenly."""
        dots = [
            (x + 0.8 * width * (k * 0.618034 % 1 - 0.5), y) for x, ys in zip(places, samples) for k, y in enumerate(ys)
        ]
        return np.reshape(dots, (-1, 2)).T

    panels: list[Panel] = []
    for strip in strips(study):
        places, series, means = np.arange(len(strip.conditions)) - 0.425 + width / 2, [], []
        if results.people:
            groups = list(map(results.group, strip.conditions))
            x, y = cloud(
                places,
                [list(group.scores.values())[: 2 * DOTS // len(results.people)] if group else () for group in groups],
            )
            series.append(Series(x, y, _caption(study) if len(x) else "", GREY, "dots"))
            series.append(replace(people_points(study, places, groups), label=f"{_caption(study)}: mean, 95% CI"))
            places = places + width
        for at, model in enumerate(models):
            cells = results.of(model, strip.experiments)
            samples = [cell.each.get("accuracy", np.empty(0))[:most] for cell in cells]
            targets = [
                Target(model.id, cell.condition.title, who)
                for cell, sample in zip(cells, samples)
                for who in cell.each["participant"][: len(sample)].tolist()
            ]
            x, y = cloud(places + at * width, samples)
            series.append(Series(x, y, style="dots", targets=targets, **look(study, model)))
            means += [(x, cell.mean(), cell.margin) for x, cell in zip(places + at * width, cells)]
        x, y, spread = np.transpose(means)
        series.append(Series(x, y, "Model: mean, 95% CI", INK, "points", spread, dashed=True))
        panels.append(Panel(series, strip.axis, Axis(ACCURACY, (-0.03, 1.03)), strip.title, chance=0.5))
    return Figure.alike(panels)


def comparison(results: Results, _: list[Model]) -> Figure:
    models, panels = results.study.models, []
    names, rows = [model.caption for model in models], np.arange(len(models))
    down = Axis.of(names, downward=True, most=50)
    for strip in strips(results.study):
        name = strip.conditions[0].experiment
        if strip.conditions[0].value and name in results.compared:
            series = [Series([results.score(model, [name]).r for model in models], rows, "Here", BLUE, "points")]
            if any(name in model.published_r for model in models):
                published = [model.published_r.get(name, math.nan) for model in models]
                series.append(Series(published, rows, "Published", INK, "points", dashed=True))
            series.insert(0, Series(np.tile([-1, 1, np.nan], len(rows)), rows.repeat(3), colour=GREY, style="guide"))
            ticks = [(-1, "−1"), (0, "0"), (1, "1")]
            panels.append(Panel(series, Axis("r", (-1.12, 1.12), ticks), down, strip.title.partition(":")[0]))
            down = Axis("", down.limits, [(row, "") for row in rows.tolist()])
    errors = np.array([results.score(model).rmse for model in models])
    across = Axis("RMSE", (0, 1.08 * np.nanmax([*errors, 0.05])))
    panels.append(Panel([Series(errors, rows, colour=BLUE, style="bars")], across, down, "All conditions"))
    return Figure(panels, columns=4)
