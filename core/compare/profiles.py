"""What the data fix: profile-likelihood intervals, found by walking each setting outwards from the best fit.

At each step the other settings are fitted again. A value is kept if some choice of the others comes within 1.92 of the
best log-likelihood, plus an allowance for the simulation error of that difference.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

DROP = 1.92  # half the 95% point of chi-squared with one degree of freedom
ALLOWANCE = 1.645  # standard errors of the simulation, so that noise alone seldom rules a value out


class Point(NamedTuple):
    """Settings that were tried, as shares of their scales: those of learning, then lapse and sharpness."""

    shares: np.ndarray
    total: float
    error: float = 0.0


class Profile(NamedTuple):
    """One setting's interval, and the best that was found at each value tried; all as shares of its scale."""

    low: float
    high: float
    shares: list[float]
    totals: list[float]


@dataclass
class _Walk:
    setting: int
    direction: int
    inside: np.ndarray  # the furthest point that is kept
    step: float = 0.04
    refused: bool = False
    near_miss: np.ndarray | None = None  # the best point at the goal, if it was refused and gets a second round

    def is_done(self, start: np.ndarray) -> bool:
        """At the end of the scale, or once the end of the interval is known to a twentieth of its length."""
        here = self.inside[self.setting]
        return self.goal == here or (self.refused and self.step < 0.06 * abs(here - start[self.setting]))

    @property
    def goal(self) -> float:
        return float(np.clip(self.inside[self.setting] + self.direction * self.step, 0, 1))


def effort(learning: int) -> tuple[int, int]:
    """The steps of each walk and the tries at each step, for this many learning settings."""
    return (12, 1) if learning < 2 else (10, 3)


def profiles(
    best: Point,
    pool: Sequence[Point],
    evaluate: Callable[[list[tuple[np.ndarray, int]]], list[Point]],
    random: np.random.Generator,
) -> list[Profile]:
    """`pool` has the points of the searches. `evaluate` gets points, each with the setting that must stay as it is."""
    size, pool = len(best.shares), list(pool)
    steps, tries = effort(size - 2)
    walks = [_Walk(setting, direction, best.shares) for setting in range(size) for direction in (-1, 1)]
    curves: list[dict[float, float]] = [{float(share): best.total} for share in best.shares]
    for _ in range(steps):
        going, ridge = [walk for walk in walks if not walk.is_done(best.shares)], _ridge(best, pool)
        asked = [(point, walk.setting) for walk in going for point in _proposals(walk, ridge, random)[:tries]]
        pool += (found := evaluate(asked))
        for at, walk in enumerate(going):
            point = max(found[at * tries : (at + 1) * tries], key=lambda point: point.total)
            curves[walk.setting][walk.goal] = max(point.total, curves[walk.setting].get(walk.goal, -np.inf))
            excess = (best.total - point.total) / (DROP + ALLOWANCE * point.error)
            if excess <= 1:
                walk.step *= 2.5 if not walk.refused else 0.5 if tries == 1 else 1.5
                walk.inside, walk.near_miss = point.shares, None
            elif tries > 1 and excess < 3 and walk.near_miss is None:
                walk.near_miss = point.shares
            else:
                walk.step, walk.refused, walk.near_miss = abs(walk.goal - walk.inside[walk.setting]) / 2, True, None
    ends = np.reshape([walk.goal for walk in walks], (size, 2)).tolist()  # between the last kept and the last refused
    return [Profile(*both, *map(list, zip(*sorted(curve.items())))) for both, curve in zip(ends, curves)]


def _ridge(best: Point, pool: list[Point]) -> np.ndarray:
    """The covariance of the best points so far, which says how the settings trade off against each other."""
    size = len(best.shares)
    good = [best, *sorted(pool, key=lambda point: -point.total)[: 10 * size]]
    return np.cov([point.shares for point in good * 2], rowvar=False) + 1e-4 * np.eye(size)


def _proposals(walk: _Walk, ridge: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Points at the walk's goal: one where the ridge should be, and one on either side, to get back onto it."""
    at, slope = walk.setting, ridge[walk.setting] / ridge[walk.setting, walk.setting]
    aside = random.multivariate_normal(np.zeros(len(ridge)), ridge)
    aside -= slope * aside[at]
    # A step of typical length, measured against the ridge's width, whichever way it points.
    aside *= 0.7 / np.sqrt(aside @ np.linalg.solve(ridge, aside) / max(len(ridge) - 3, 1))
    middle = walk.inside + slope * (walk.goal - walk.inside[at]) if walk.near_miss is None else walk.near_miss
    sides = (0, 1, -1) if walk.near_miss is None else (0.5, 1.5, -1)
    return [np.where(np.arange(len(ridge)) == at, walk.goal, middle + side * aside).clip(0, 1) for side in sides]
