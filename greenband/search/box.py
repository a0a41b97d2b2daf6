"""What annealing and evolution share: a unit box to search, and the ask/tell protocol."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Box:
    """Each coordinate runs from 0 to 1."""

    start: Points  # [coordinate]
    steps: Points  # [coordinate] the size of a first move
    periodic: NDArray[np.bool_]  # [coordinate] 1 is the same as 0, as with an offset
    groups: NDArray[np.int64]  # [coordinate] annealing moves a group together; numbered from 0

    @classmethod
    def around(cls, start: ArrayLike, step: float = 0.25) -> "Box":
        """A plain box, whose coordinates are unrelated."""
        point = np.array(start, dtype=np.float64)
        return cls(point, np.full(len(point), step), np.zeros(len(point), dtype=np.bool_), np.arange(len(point)))

    def confine(self, points: Points) -> Points:
        return np.where(self.periodic, points % 1, points.clip(0, 1))


class Search(Protocol):
    """Rounds of `ask` and `tell`. Costs are compared only within a round, so each round may use new random numbers."""

    @property
    def best(self) -> Points:
        """[coordinate] the point to recommend."""

    def ask(self) -> Points:
        """[candidate, coordinate] the points to try next."""

    def tell(self, costs: ArrayLike) -> None:
        """[candidate] their costs, lower being better. A candidate that failed costs infinity."""
