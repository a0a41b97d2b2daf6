"""A city: stops, the roads between them, and who wants to go where."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.transit.folder import MOST_STOPS

StopId = int | str
Routes = list[list[int]]  # each route's stops, as indices into `City.ids`


@dataclass(frozen=True, eq=False)
class City:
    name: str
    ids: tuple[StopId, ...]  # as the user's files give them
    link_min: np.ndarray  # [from, to] driving time; inf without a road, which runs both ways or not at all
    demand: np.ndarray  # [from, to] trips, none on the diagonal
    terminal: np.ndarray  # [stop] whether a route may end here
    position: np.ndarray | None = None  # [stop, 2] x and y, or longitude and latitude
    geographic: bool = False

    def __post_init__(self) -> None:
        if not self.demand.any():
            raise UserError(f"{self.name} has no demand between two different stops")

    @property
    def stop_count(self) -> int:
        return len(self.ids)

    @cached_property
    def roads(self) -> csr_array:
        """The links, each with the mean of its two directions' times."""
        return csr_array(np.where(np.isfinite(self.link_min), (self.link_min + self.link_min.T) / 2, 0))

    @property
    def dead_end(self) -> np.ndarray:
        return np.diff(self.roads.indptr) == 1

    @cached_property
    def district(self) -> np.ndarray:
        """A label per stop, shared by the stops that roads join."""
        return connected_components(self.roads)[1]

    @cached_property
    def shortest_drives(self) -> tuple[np.ndarray, np.ndarray]:
        """[target, stop] minutes to the target, and the next stop on the way there (negative if there is none)."""
        return dijkstra(self.roads, return_predecessors=True)

    @cached_property
    def longest_drive_min(self) -> float:
        drive_min = self.shortest_drives[0]
        return float(drive_min.max(where=np.isfinite(drive_min), initial=0))

    def times_min(self, route: list[int]) -> list[float]:
        """From a route's first stop to each, as the mean of the two directions."""
        links_min = ((self.link_min.item(a, b) + self.link_min.item(b, a)) / 2 for a, b in pairwise(route))
        return [round(time_min, 6) for time_min in accumulate(links_min, initial=0.0)]

    def road_faults(self, route: list[int]) -> list[str]:
        if len(route) < 2:
            return ["has fewer than two stops"]
        roadless = [(a, b) for a, b in pairwise(route) if self.link_min.item(a, b) == math.inf]
        return [f"has no road from {self.ids[a]} to {self.ids[b]}" for a, b in roadless]

    def faults(self, route: list[int]) -> list[str]:
        """Why a route is not a simple path along roads from one terminal to another."""
        repeated = [stop for stop, visits in Counter(route).items() if visits > 1]
        open_ends = [stop for stop in route[:1] + route[-1:] if not self.terminal[stop]]
        return [
            *self.road_faults(route),
            *(f"visits stop {self.ids[stop]} more than once" for stop in repeated),
            *(f"ends at stop {self.ids[stop]}, which is no terminal" for stop in open_ends),
        ]

    def name_stops(self, stops: np.ndarray) -> str:
        """The first few of these stops, for a message."""
        names = ", ".join(str(self.ids[stop]) for stop in stops[:5])
        return f"stop{'s' * (len(stops) > 1)} {names}" + (f" and {len(stops) - 5} more" if len(stops) > 5 else "")


def check_stop_count(count: int, source: object) -> None:
    if not 2 <= count <= MOST_STOPS:
        raise UserError(f"{source} has {counted(count, 'stop')}; a city needs from 2 to {MOST_STOPS:,}")
