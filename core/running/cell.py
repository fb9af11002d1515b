"""What the participants of one model did in one condition."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.models.base import Model, Outcome
from core.running.scoring import clustered_sem, margin
from core.streams.design import Design
from core.study.experiment import Condition

CRITERION, SMOOTHING = 0.8, 21  # a learning curve, averaged over this many trials, must reach this accuracy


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
        return self.model.cache_key, self.design.key, self.wanted

    @cached_property
    def n(self) -> int:
        return sum(len(part.participants) for part in self.parts.values())

    @property
    def finished(self) -> bool:
        return self.n == self.wanted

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
    def _spread(self) -> tuple[float, int]:
        """The accuracy's standard error, and its clusters: the languages, or the participants if all heard the same."""
        if not self.scored:
            return math.nan, 0
        scored = ~np.isnan(self.each["accuracy"])
        deviations, languages = self.each["accuracy"][scored] - self.mean(), self.each["language"][scored]
        if np.ptp(languages):
            deviations = np.bincount(languages, deviations)[np.bincount(languages) > 0]
        return clustered_sem(deviations @ deviations, len(deviations), len(languages)), len(deviations)

    @property
    def sem(self) -> float:
        return self._spread[0]

    @property
    def margin(self) -> float:
        """Half the accuracy's 95% interval."""
        return margin(*self._spread)

    @cached_property
    def trials_to_criterion(self) -> float:
        """The first trial at which the mean learning curve, smoothed around it, reaches the criterion."""
        curve = self.total("curve")
        if curve is None or len(curve) < SMOOTHING:
            return math.nan
        reached = np.flatnonzero(np.convolve(curve, np.ones(SMOOTHING), "valid") >= CRITERION * SMOOTHING * self.n)
        return int(reached[0]) + SMOOTHING // 2 + 1 if len(reached) else math.nan
