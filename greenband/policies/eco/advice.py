"""Safe accelerations for the vehicles on a real approach, with no engine and no Ray."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from greenband.envs.eco.env import limited
from greenband.envs.eco.observation import observe
from greenband.envs.eco.records import CAR, FEATURES, named, road_table
from greenband.envs.eco.safety import KINDS
from greenband.errors import UserError
from greenband.policies.eco.loading import load_driver
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case

_MOST_M, _MOST_MPS, _MOST_MPS2 = 10_000, 70, 20


class Vehicle(NamedTuple):
    lane: int  # from the kerb, starting at 0
    distance_m: float  # from its front to the stop line; negative beyond it
    speed_mps: float
    accel_mps2: float = 0.0
    equipped: bool = True  # the others are only neighbours
    desired_mps: float | None = None  # by default the limit


class Adviser:
    """`source` is `glosa`, a run folder, a policy file or `module:Class`. It keeps nothing between calls."""

    def __init__(self, source: str | Path, nominal: str | None = None) -> None:
        self._driver = load_driver(source, nominal)

    def advise(
        self, approach: Approach, cycle_time_s: float, vehicles: Sequence[Vehicle], adoption: float | None = None
    ) -> list[float | None]:
        """The acceleration for the next second of each equipped vehicle, and None for each of the others.

        `cycle_time_s` is the time since the last green began. The limit guards only against the vehicles listed.
        `adoption` is by default the share of them that is equipped.
        """
        _check(approach, cycle_time_s, vehicles, adoption)
        cars = np.zeros(len(vehicles), CAR)
        for field in ("distance_m", "speed_mps", "accel_mps2", "equipped"):
            cars[field] = [getattr(vehicle, field) for vehicle in vehicles]
        if not cars["equipped"].any():
            return [None] * len(vehicles)
        cars["track"] = [vehicle.lane for vehicle in vehicles]
        cars["desired_mps"] = [vehicle.desired_mps or approach.limit_mps for vehicle in vehicles]
        cars["agent"] = np.where(cars["equipped"], cars["equipped"].cumsum() - 1, -1)
        case = Case(approach._replace(offset_s=0), adoption or cars["equipped"].mean(), 0, 0)
        states = np.zeros((cars["equipped"].sum(), len(FEATURES)), np.float32)
        order = np.lexsort((cars["distance_m"], cars["track"])).astype(np.int32)
        observe(cars, order, road_table([case]), KINDS, float(cycle_time_s), named(states))
        advice = limited(self._driver.act(states), named(states)).tolist()
        return [advice[agent] if agent >= 0 else None for agent in cars["agent"].tolist()]


def _check(approach: Approach, cycle_time_s: float, vehicles: Sequence[Vehicle], adoption: float | None) -> None:
    if fault := approach.fault():
        raise UserError(f"the approach is out of range: {fault}")
    if not (math.isfinite(cycle_time_s) and 0 <= cycle_time_s < approach.cycle_s):
        raise UserError(f"cycle_time_s={cycle_time_s:g} is not within the cycle of {approach.cycle_s} s")
    if adoption is not None and not 0 < adoption <= 1:
        raise UserError(f"adoption={adoption:g} is not a share above 0")
    ranges = {
        "lane": (0, approach.lanes - 1),
        "distance_m": (-_MOST_M, _MOST_M),
        "speed_mps": (0, _MOST_MPS),
        "accel_mps2": (-_MOST_MPS2, _MOST_MPS2),
        "desired_mps": (1, _MOST_MPS),
    }
    for number, vehicle in enumerate(vehicles):
        for field, (least, most) in ranges.items():
            if (value := getattr(vehicle, field)) is not None and not least <= value <= most:
                raise UserError(f"vehicle {number}: {field}={value:g} is outside {least} to {most}")
