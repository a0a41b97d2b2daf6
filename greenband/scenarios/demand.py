"""Who drives where and when, as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Negative values stand for SUMO's keywords.
LANE_FIRST, LANE_RANDOM, LANE_FREE, LANE_BEST, LANE_BEST_PROBABLE = -1, -2, -3, -4, -5
POSITION_BASE, POSITION_RANDOM, POSITION_LAST = -1, -2, -3
SPEED_AVERAGE, SPEED_MAX, SPEED_DESIRED, SPEED_LIMIT, SPEED_RANDOM = -1, -2, -3, -4, -5

DEPARTURE = np.dtype(
    [
        ("time_s", np.float64),
        ("route", np.int32),
        ("type", np.int32),
        ("lane", np.int32),  # counted from the kerb, or a keyword
        ("position_m", np.float32),  # or a keyword
        ("speed_mps", np.float32),  # or a keyword
        ("arrival_m", np.float32),  # position on the last edge
        ("speed_factor", np.float32),  # 0 where it is drawn from the type
        ("self_routed", np.bool_),  # a trip, which SUMO routes as it departs
    ],
    align=True,
)


@dataclass(frozen=True)
class VehicleType:
    vehicle_class: str
    length_m: float
    width_m: float
    min_gap_m: float
    max_speed_mps: float
    accel_mps2: float
    decel_mps2: float
    emergency_decel_mps2: float
    imperfection: float
    headway_s: float
    speed_factor: float
    speed_deviation: float
    preferred_mps: float  # a rider's own pace, whatever the limit
    idm: bool = False  # it follows the Intelligent Driver Model rather than Krauss's


@dataclass(frozen=True)
class Stop:
    lane: int
    start_m: float
    end_m: float
    duration_s: float
    until_s: float


@dataclass(frozen=True)
class Route:
    edges: tuple[int, ...]
    vehicle_class: str
    stops: tuple[Stop, ...] = ()


@dataclass(frozen=True, eq=False)
class Demand:
    types: tuple[VehicleType, ...]
    routes: tuple[Route, ...]
    draws: tuple[NDArray[np.void], ...]  # [vehicle] DEPARTURE by time; several where the files leave it to chance
    last_departure_s: float  # people included
    people: int
