"""An evolution strategy for noisy costs: mirrored samples around a mean, which moves towards the better ones."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from greenband.search.box import Box, Points

# From the first round to the last. Steps that adapt themselves, as in CMA-ES, collapse under a simulation's noise.
_SPREAD, _LEARNING_RATE = (1.0, 0.35), (1.3, 0.4)


class Evolution:
    """See `Search`. It uses only the order of a round's costs, and recommends a mean, so no lucky draw can win."""

    def __init__(self, box: Box, population: int, seed: int, rounds: int) -> None:
        self._random = np.random.default_rng(seed)
        self._box, self._population, self._rounds, self._round = box, max(population, 2), max(rounds, 1), 0
        self.best = box.start.copy()
        self._moves = np.zeros((0, len(box.start)))

    def ask(self) -> Points:
        half = self._random.standard_normal(((self._population + 1) // 2, len(self.best)))
        self._moves = np.concatenate([half, -half])[: self._population] * self._box.steps * self._cooled(*_SPREAD)
        return self._box.confine(self.best + self._moves)

    def tell(self, costs: ArrayLike) -> None:
        merits = 1 - 2 * (rankdata(costs) - 1) / (self._population - 1)
        move = merits @ self._moves / (self._population / 2)
        self.best = self._box.confine(self.best + self._cooled(*_LEARNING_RATE) * move)
        self._round += 1

    def _cooled(self, first: float, last: float) -> float:
        return first * (last / first) ** min(self._round / self._rounds, 1)
