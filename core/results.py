"""What a run found, and how it compares with people."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.errors import listing
from core.models.base import Model, Outcome
from core.people import Group, level
from core.streams.design import Design
from core.study import Condition, Study

CRITERION, SMOOTHING = 0.8, 21  # a learning curve, averaged over this many trials, must reach this accuracy
FLAT = 1e-4  # a curve with a smaller range has no r


class Part(NamedTuple):
    """The participants of a cell who heard one language."""

    participants: np.ndarray
    outcome: Outcome


@dataclass(frozen=True, eq=False)
class Cell:
    """One model in one condition, perhaps unfinished."""

    model: Model
    condition: Condition
    design: Design
    wanted: int
    parts: dict[int, Part]  # by language
    _means: dict[str, float] = field(default_factory=dict, init=False)

    @property
    def key(self) -> tuple:
        """Equal for cells that would come out the same."""
        return self.model.digest, self.design.key, self.wanted

    @cached_property
    def n(self) -> int:
        return sum(len(part.participants) for part in self.parts.values())

    @cached_property
    def each(self) -> dict[str, np.ndarray]:
        """Columns with a value for each participant, in order. Participants and languages count from 1."""
        parts = list(self.parts.values())
        who = np.concatenate([part.participants for part in parts] or [np.empty(0, np.int64)])
        order = np.argsort(who)
        found = {"participant": who[order] + 1, "language": self.design.languages(who[order]) + 1}
        for name in parts[0].outcome.each if parts else ():
            found[name] = np.concatenate([p.outcome.each.get(name, p.participants * np.nan) for p in parts])[order]
        return found

    @property
    def tested(self) -> bool:
        """Whether its accuracy is that of the forced-choice test, and so can be set against people's."""
        return any("pairs" in part.outcome.totals for part in self.parts.values())

    @property
    def scored(self) -> int:
        """The participants who have an accuracy."""
        return int((~np.isnan(self.each.get("accuracy", ()))).sum())

    def total(self, name: str) -> np.ndarray | None:
        found = [part.outcome.totals[name] for part in self.parts.values() if name in part.outcome.totals]
        return sum(found[1:], found[0]) if found else None

    def mean(self, name: str = "accuracy") -> float:
        if name not in self._means:
            values = np.concatenate([part.outcome.each.get(name, ()) for part in self.parts.values()] or [()])
            values = values[values == values]
            self._means[name] = float(values.sum()) / len(values) if len(values) else math.nan
        return self._means[name]

    @cached_property
    def sem(self) -> float:
        """Of the accuracy. Those who heard one language are not independent, so languages are the clusters."""
        if "accuracy" not in self.each:
            return math.nan
        scored = ~np.isnan(self.each["accuracy"])
        values, clusters = self.each["accuracy"][scored], self.each["language"][scored]
        if len(values) < 2:
            return math.nan
        sums = np.bincount(clusters, values - values.mean()) if np.ptp(clusters) else values - values.mean()
        return math.sqrt(self.independent / (self.independent - 1) * (sums**2).sum()) / len(values)

    @cached_property
    def independent(self) -> int:
        """The languages that gave an accuracy; or the participants, if all heard the same."""
        clusters = self.each["language"][~np.isnan(self.each["accuracy"])].tolist() if "accuracy" in self.each else []
        return languages if (languages := len(set(clusters))) > 1 else len(clusters)

    @cached_property
    def trials_to_criterion(self) -> float:
        """The first trial at which the mean learning curve, smoothed around it, reaches the criterion."""
        curve = self.total("curve")
        if curve is None or len(curve) < SMOOTHING:
            return math.nan
        reached = np.flatnonzero(np.convolve(curve, np.ones(SMOOTHING), "valid") >= CRITERION * SMOOTHING * self.n)
        return int(reached[0]) + SMOOTHING // 2 + 1 if len(reached) else math.nan


def margin(sem: float, n: float) -> float:
    """Half a 95% interval from n observations. Past the table, a series gives Student's t to two decimals."""
    if not n >= 2:
        return math.nan
    return sem * {2: 12.706, 3: 4.303, 4: 3.182, 5: 2.776}.get(int(n), 1.96 + 2.37 / (n - 1) + 3.3 / (n - 1) ** 2)


class Score(NamedTuple):
    r: float
    rmse: float


def score(model: Iterable[float], people: Iterable[float]) -> Score:
    """Over the points that both have. r needs three of them, and neither curve flat."""
    pairs = np.array([pair for pair in zip(model, people) if not math.isnan(sum(pair))]).reshape(-1, 2)
    if not len(pairs):
        return Score(math.nan, math.nan)
    varied = len(pairs) > 2 and np.ptp(pairs, axis=0).min() >= FLAT
    return Score(float(np.corrcoef(pairs.T)[0, 1]) if varied else math.nan, math.dist(*pairs.T) / math.sqrt(len(pairs)))


def matched(study: Study) -> tuple[dict[tuple[str, str], Group], list[str]]:
    """The people of each condition, by experiment and value; and notes, also on people who match no condition."""
    if not study.people:
        return {}, []
    humans, found = study.people.read(), {}
    strays, notes = [], list(humans.notes)
    for (experiment, value), group in humans.groups.items():
        fits = [
            (c.experiment, c.value)
            for c in study.conditions
            if experiment in ("", level(c.experiment)) and value in ("", level(c.value or c.experiment))
        ]
        if len(fits) == 1:
            found[fits[0]] = group
        else:
            strays.append(" / ".join(filter(None, (experiment, value))) or "all")
    if strays:
        notes.append(
            f"These people are not compared, as they match no one condition of the study: {listing(strays)}. "
            f"The study has: {listing([c.title or 'just one' for c in study.conditions])}. Check the Condition column."
        )
    return found, notes


@dataclass(frozen=True, eq=False)
class Results:
    study: Study
    cells: list[Cell]  # by model, then by condition
    people: dict[tuple[str, str], Group]
    notes: list[str]

    @property
    def finished(self) -> bool:
        return all(cell.n == cell.wanted for cell in self.cells)

    def of(self, model: Model, experiments: Iterable[str] | None = None) -> list[Cell]:
        wanted = None if experiments is None else set(experiments)
        return [c for c in self.cells if c.model is model and (wanted is None or c.condition.experiment in wanted)]

    def group(self, condition: Condition) -> Group | None:
        return self.people.get((condition.experiment, condition.value))

    def human(self, condition: Condition) -> float:
        group = self.group(condition)
        return group.mean if group else math.nan

    @property
    def compared(self) -> list[str]:
        """The experiments that have people."""
        return list(dict.fromkeys(c.experiment for c in self.study.conditions if self.group(c)))

    def score(self, model: Model, experiments: Iterable[str] | None = None) -> Score:
        """RMSE over all the conditions of these experiments, and the mean of each one's r. Empty until they finish."""
        names = self.compared if experiments is None else list(experiments)
        cells = self.of(model, names)
        if not cells or any(cell.n < cell.wanted or not cell.tested for cell in cells):
            return Score(math.nan, math.nan)
        whole = score((cell.mean() for cell in cells), (self.human(cell.condition) for cell in cells))
        if len(names) == 1 or len(cells) == len(names):
            return whole
        return Score(float(np.mean([self.score(model, [name]).r for name in names])), whole.rmse)

    @property
    def floor(self) -> float:
        """The RMSE that the noise in the human means would cause even for a true model."""
        errors = [group.sem**2 for group in self.people.values()]
        return math.sqrt(np.mean(errors)) if errors else math.nan
