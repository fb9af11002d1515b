"""CMA-ES on the unit cube, restarted whenever it has converged."""

import numpy as np

POPULATION = 10


class Optimiser:
    """Ask it for a population of points, and tell it their losses."""

    def __init__(self, start: np.ndarray, random: np.random.Generator, spread: float = 0.3) -> None:
        self.random = random
        self._begin(start, spread)

    def _begin(self, start: np.ndarray, spread: float) -> None:
        from cmaes import CMA

        bounds = np.tile([0.0, 1.0], (len(start), 1))
        self._cma = CMA(start, spread, bounds, seed=int(self.random.integers(2**31)), population_size=POPULATION)

    def ask(self) -> list[np.ndarray]:
        if self._cma.generation and self._cma.should_stop():
            self._begin(self.random.random(self._cma.dim), 0.3)
        self._points = [self._cma.ask() for _ in range(POPULATION)]
        return self._points

    def tell(self, losses: list[float]) -> None:
        self._cma.tell(list(zip(self._points, losses)))
