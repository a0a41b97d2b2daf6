"""Simulated annealing with sigmoid acceptance, a majority vote of the metrics, linear cooling and restarts."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from greenband.search.box import Box, Points

_START_TEMPERATURE = 1.0  # in per cent of the current cost


class Annealing:
    """See `Search`. A round's first candidate is the current point, measured again under that round's conditions.

    Each of the other `population - 1` moves one group of coordinates, and every accepted move is made. `tell` also
    takes costs as [candidate, group, metric]; a move is then judged by the vote of its own group's metrics.
    After `rounds / (restarts + 1)` rounds the point is compared with the best so far, and cooling starts again.

    `as_printed` follows Robinson-Mosher and Egner to the letter: one candidate moves every group, each start is
    random, and the temperature multiplies the change instead of dividing it, so that cooling ends in a coin toss.
    """

    def __init__(
        self, box: Box, population: int, seed: int, rounds: int, restarts: int = 0, as_printed: bool = False
    ) -> None:
        self._random = np.random.default_rng(seed)
        self._box, self._as_printed, self._proposals = box, as_printed, 1 if as_printed else max(population - 1, 1)
        self._cooling_rounds, self._round = max(rounds // (restarts + 1), 2), 0
        self._current = self._random.random(len(box.start)) if as_printed else box.start.copy()
        self._champion: Points | None = None
        self._candidates = self._current[None]
        self._moves: list[tuple[int, int]] = []  # candidate and group

    @property
    def best(self) -> Points:
        return self._current if self._champion is None else self._champion

    @property
    def temperature(self) -> float:
        return _START_TEMPERATURE * (1 - self._round % self._cooling_rounds / (self._cooling_rounds - 1))

    def ask(self) -> Points:
        if self.temperature == 0:
            self._candidates = np.stack([self.best, self._current])
            return self._candidates
        groups = self._random.permutation(np.unique(self._box.groups)).tolist()
        if self._as_printed:
            self._moves = [(1, group) for group in groups]
        else:
            self._moves = [(index + 1, groups[index % len(groups)]) for index in range(self._proposals)]
        candidates = np.tile(self._current, (self._proposals + 1, 1))
        for candidate, group in self._moves:
            moved = self._box.groups == group
            candidates[candidate, moved] += self._box.steps[moved] * self._random.standard_normal(moved.sum())
        self._candidates = self._box.confine(candidates)
        return self._candidates

    def tell(self, costs: ArrayLike) -> None:
        metrics = np.reshape(costs, (len(self._candidates), -1, np.shape(costs)[-1] if np.ndim(costs) > 1 else 1))
        metrics = metrics.astype(np.float64).clip(-1e100, 1e100)
        changes = 100 * (metrics - metrics[0]) / np.maximum(np.abs(metrics[0]), 1e-9)
        if self.temperature == 0:
            self._champion = self._candidates[int((changes[1].mean(axis=0) < 0).mean() > 0.5)]
            self._current = self._random.random(len(self._current)) if self._as_printed else self._champion.copy()
        else:
            changes = np.broadcast_to(
                changes, (len(changes), max(self._box.groups.max() + 1, changes.shape[1]), changes.shape[2])
            )
            # Of two accepted moves of one group, the better is made last.
            for candidate, group in sorted(self._moves, key=lambda move: -np.median(changes[move])):
                odds = acceptance(changes[candidate, group], self.temperature, self._as_printed)
                if (self._random.random(len(odds)) < odds).mean() > 0.5:
                    self._current = np.where(self._box.groups == group, self._candidates[candidate], self._current)
        self._round += 1


def acceptance(change: Points, temperature: float, as_printed: bool = False) -> Points:
    """The probability that a metric votes for a move that raises its cost by `change`."""
    return expit(-change * temperature if as_printed else -change / temperature)
