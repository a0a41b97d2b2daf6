"""Who arrives on an approach. It is drawn outside the engines, so both of them and all controllers get the same."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.eco.approach import SPEED_FACTORS, Approach

ARRIVAL = np.dtype([("due_s", np.int32), ("lane", np.int32), ("speed_factor", np.float32), ("equipped", np.bool_)])
_LEAST_HEADWAY_S = 2
_SPEED_DEVIATION = 0.1  # SUMO's default


class Case(NamedTuple):
    """An approach at one level of adoption, during a window of time: one of the paper's scenarios."""

    approach: Approach
    adoption: float
    start_s: int
    end_s: int


def most_arrivals(case: Case) -> int:
    return case.approach.lanes * ((case.end_s - case.start_s) // _LEAST_HEADWAY_S + 1)


def draw_arrivals(case: Case, seed: int) -> NDArray[np.void]:
    """Random headways on each lane. Adoption changes only who is equipped, and a higher one adds to a lower one's."""
    approach, span_s = case.approach, case.end_s - case.start_s
    random = np.random.default_rng([seed, zlib.crc32(approach.name.encode()), case.start_s])
    chance = 1 / (3600 / approach.inflow_vph - _LEAST_HEADWAY_S + 1)
    headways_s = _LEAST_HEADWAY_S - 1 + random.geometric(chance, most_arrivals(case)).reshape(approach.lanes, -1)
    times_s = headways_s.cumsum(axis=1) - _LEAST_HEADWAY_S
    within = times_s < span_s
    arrivals = np.zeros(within.sum(), ARRIVAL)
    arrivals["due_s"], arrivals["lane"] = case.start_s + times_s[within], within.nonzero()[0]
    arrivals["speed_factor"] = random.normal(1, _SPEED_DEVIATION, len(arrivals)).clip(*SPEED_FACTORS).round(2)
    arrivals["equipped"] = random.random(len(arrivals)) < case.adoption
    return arrivals
