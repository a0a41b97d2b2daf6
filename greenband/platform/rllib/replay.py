"""Replay of whole episodes, in arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Replay:
    """A ring of the latest steps, [time, world, agent, ...], in which each world's episodes lie end to end.

    A slice holds all the agents of its world, so that messages can be worked out anew.
    """

    def __init__(self, capacity: int) -> None:
        """`capacity` counts the steps of one world."""
        self._capacity, self._written = capacity, 0
        self._columns: Arrays = {}

    def add(self, steps: Arrays, first: NDArray[np.bool_]) -> None:
        """Go on where the last steps ended. `first`, [time, world], marks the start of an episode."""
        if not self._columns:
            self._columns = {name: np.zeros((self._capacity, *c.shape[1:]), c.dtype) for name, c in steps.items()}
            self._episodes = np.zeros((self._capacity, first.shape[1]), np.int64)
        places = (self._written + np.arange(len(first))) % self._capacity
        self._episodes[places] = self._episodes[places[0] - 1] + first.cumsum(axis=0)
        for name, column in steps.items():
            self._columns[name][places] = column
        self._written += len(first)

    def sample(self, random: np.random.Generator, count: int, length: int, lead: int) -> Arrays:
        """Slices, [row, time, agent, ...], each around a random step. `real` is false outside that step's episode.

        `seen` and `real` start `lead` steps before the other columns.
        """
        oldest, worlds = max(0, self._written - self._capacity), self._episodes.shape[1]
        middle = lead + (length - 1) // 2
        times = random.integers(oldest, self._written, (count, 1)) + np.arange(lead + length) - middle
        places = times % self._capacity * worlds + random.integers(worlds, size=(count, 1))
        episodes = self._episodes.take(places)
        real = (episodes == episodes[:, middle, None]) & (times >= oldest) & (times < self._written)
        return {"real": real} | {
            name: column.reshape(-1, *column.shape[2:]).take(places if name == "seen" else places[:, lead:], axis=0)
            for name, column in self._columns.items()
        }
