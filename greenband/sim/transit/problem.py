"""A task as kernels read it."""

from typing import NamedTuple

import numpy as np

from greenband.scenarios.transit.task import Task
from greenband.sim.transit.lanes import NEVER

_LONGEST_TRIP_IN_DRIVES = 16  # searches do not tell longer trips apart


class Problem(NamedTuple):
    """Searches count time in ticks, so that a trip fits 16 bits. Whole minutes are whole numbers of ticks."""

    link_ticks: np.ndarray  # int32 [stop, stop], the mean of both directions; 0 without a road
    first_link: np.ndarray  # int32 [stop + 1] where a stop's entries begin in `neighbours`
    neighbours: np.ndarray  # int32 [link]
    toward: np.ndarray  # int32 [target, stop] the next stop of the shortest drive; negative if there is none
    terminal: np.ndarray  # bool [stop]
    share: np.ndarray  # float32 [stop, stop] of all trips, both directions together
    districts: int  # parts of the city that no road joins
    kept: int  # how many of the first routes must not change
    min_stops: int
    max_stops: int
    boarding_ticks: int
    trip_weight: float  # cost of a tick of mean trip time
    route_weight: float  # cost of a tick of route time


def compile_task(task: Task) -> Problem:
    city = task.city
    ticks_per_min = NEVER / (_LONGEST_TRIP_IN_DRIVES * (city.longest_drive_min + task.transfer_min))
    ticks_per_min = float(np.floor(ticks_per_min)) or ticks_per_min
    link_min = city.roads.toarray()
    return Problem(
        link_ticks=np.where(link_min > 0, np.clip(np.round(link_min * ticks_per_min), 1, NEVER), 0).astype(np.int32),
        first_link=city.roads.indptr.astype(np.int32),
        neighbours=city.roads.indices.astype(np.int32),
        toward=city.shortest_drives[1].copy(),  # Ray hands over read-only arrays, which would be compiled for anew
        terminal=city.terminal.copy(),
        share=((city.demand + city.demand.T) / city.demand.sum()).astype(np.float32),
        districts=int(city.district.max()) + 1,
        kept=len(task.keep),
        min_stops=task.min_stops,
        max_stops=min(task.max_stops, city.stop_count),
        boarding_ticks=round(task.transfer_min * ticks_per_min),
        trip_weight=task.cost(1 / ticks_per_min, 0),
        route_weight=task.cost(0, 1 / ticks_per_min),
    )
