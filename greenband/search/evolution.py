"""An evolution strategy that adapts a step size for each coordinate (separable CMA-ES), with mirrored sampling."""

import numpy as np
from numpy.typing import ArrayLike

from greenband.search.box import Box, Points


class Evolution:
    """See `Search`. It uses only the order of a round's costs, and recommends a mean, so no lucky draw can win."""

    def __init__(self, box: Box, population: int, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._box, self._population = box, max(population, 2)
        self._mean, self._steps, self._scale = box.start.copy(), box.steps.copy(), 1.0
        parents = self._population // 2
        weights = np.log(parents + 0.5) - np.log(np.arange(1, parents + 1))
        self._weights = weights / weights.sum()
        self._path = np.zeros_like(self._mean)
        self._draws = np.zeros((0, len(self._mean)))

    @property
    def best(self) -> Points:
        return self._box.confine(self._mean)

    def ask(self) -> Points:
        half = self.random.standard_normal(((self._population + 1) // 2, len(self._mean)))
        self._draws = np.concatenate([half, -half])[: self._population]
        return self._box.confine(self._mean + self._scale * self._steps * self._draws)

    def tell(self, costs: ArrayLike) -> None:
        size, parents = len(self._mean), 1 / (self._weights**2).sum()
        ties = self.random.random(self._population)
        chosen = self._draws[np.lexsort((ties, np.asarray(costs)))[: len(self._weights)]]
        move = self._weights @ chosen
        self._mean = self._box.confine(self._mean + self._scale * self._steps * move)

        # Moves that keep one direction call for longer steps, and moves that cancel for shorter ones.
        memory = (parents + 2) / (size + parents + 5)
        self._path = (1 - memory) * self._path + np.sqrt(memory * (2 - memory) * parents) * move
        self._scale *= np.exp(memory / (2 + 2 * memory) * (self._path @ self._path / size - 1))
        rate = min(0.5, parents * (size + 2) / 3 * 2 / ((size + 2) ** 2 + parents))
        self._steps *= np.sqrt(1 - rate + rate * (self._weights @ chosen**2))
        self._steps = np.minimum(self._steps, 0.5 / self._scale)
