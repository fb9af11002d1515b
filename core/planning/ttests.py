"""Two-sided t tests on simulated experiments of several sizes, all drawn from one pool of scores."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.jit import kernel, uniform
from core.statistics import Estimate
from core.work import checkpoint

EXPERIMENTS = 4000  # which leaves a power with a standard error of at most .008


class Samples(NamedTuple):
    """Simulated experiments. Arrays are by experiment, then by sample size."""

    centre: float  # the mean of the pool
    means: np.ndarray
    errors: np.ndarray  # the squared standard errors of the means
    df: np.ndarray
    people: np.ndarray

    @classmethod
    def drawn(cls, scores: np.ndarray, people: Sequence[int], key: np.uint64) -> "Samples":
        """Each person is an independent draw. A larger experiment continues the smaller, so that curves are smooth."""
        sizes, (means, errors) = np.array(people), np.empty((2, EXPERIMENTS, len(people)))
        for first in range(0, EXPERIMENTS, step := 1_000_000 // people[-1]):
            checkpoint()
            _draw(scores, sizes, key, first, means[first : first + step], errors[first : first + step])
        return cls(float(scores.mean()), means, errors, sizes - 1.0, sizes)

    def less(self, other: "Samples") -> "Samples":
        """The differences from an independent group, with Welch's degrees of freedom."""
        errors = self.errors + other.errors
        squares = self.errors**2 / self.df + other.errors**2 / other.df
        df = np.divide(errors**2, squares, out=np.ones_like(errors), where=squares > 0)
        return Samples(self.centre - other.centre, self.means - other.means, errors, df, self.people)


@kernel
def _draw(
    scores: np.ndarray, sizes: np.ndarray, key: np.uint64, first: int, means: np.ndarray, errors: np.ndarray
) -> None:
    for row in range(len(means)):
        n, total, squares = 0, 0.0, 0.0
        for at in range(len(sizes)):
            while n < sizes[at]:
                score = scores[int(uniform(key, n * EXPERIMENTS + first + row) * len(scores))]
                n, total, squares = n + 1, total + score, squares + score * score
            spread = squares - total * total / n
            means[row, at], errors[row, at] = total / n, spread / (n * (n - 1)) if spread > 1e-9 else 0.0


@lru_cache(8)
def _critical(alpha: float) -> np.ndarray:
    """Student's critical t where 1 / df is 0, .0005, .001 … 1. Welch's test needs too many to work out each."""
    from scipy.special import stdtrit

    return stdtrit(1 / np.linspace(0, 1, 2001).clip(1e-9), 1 - alpha / 2)


def power_curves(samples: Samples, null: float, effect: Estimate, alpha: float) -> np.ndarray:
    """The share of experiments that reject `null`, by size; and the same at each end of the effect's 95% interval.

    `effect` is the pool's distance from `null`. Its error adds to its square, on average, and a large experiment would
    detect that error as if it were an effect; so the experiments are shifted to take it out.
    """
    size, sign = abs(float(effect.mean)), np.copysign(1, effect.mean)
    error, margin = np.nan_to_num([effect.sem, effect.margin])
    needed = _critical(alpha)[np.rint(2000 / samples.df).astype(int)] * np.sqrt(samples.errors)
    noise, alike = samples.means - samples.centre, samples.errors == 0
    # Where everyone has the same score there is no t, and a sign test decides.
    unanimous = alike & (np.abs(samples.means - null) > 1e-9) & (samples.people - 1 > -np.log2(alpha))
    sizes = np.sqrt(max(size**2 - error**2, 0)), max(size - margin, 0), size + margin
    found = np.array([((np.abs(noise + sign * one) > needed) & ~alike | unanimous).mean(axis=0) for one in sizes])
    return np.array([found[0], found.min(axis=0), found.max(axis=0)])
