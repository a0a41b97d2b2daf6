"""When a vehicle can cross the stop line, given the signal and the queue that will be there before it."""

import math

from greenband.envs.eco.records import Record
from greenband.jit import inlined
from greenband.scenarios.eco.approach import ACCEL_MPS2, DECEL_MPS2

_START_S = 2.0  # from the start of a green to the first vehicle
_SPACING_M = 8.0
_EQUIPPED_HEADWAY_S, _HUMAN_HEADWAY_S = 1.1, 1.6  # as a queue leaves, beyond the time to drive `_SPACING_M`


@inlined
def free_s(car: Record) -> float:
    """The time to the line on an empty road."""
    speed_mps = min(car.speed_mps, car.desired_mps)
    gaining_m = (car.desired_mps**2 - speed_mps**2) / (2 * ACCEL_MPS2)
    if car.distance_m < gaining_m:
        return (math.sqrt(speed_mps**2 + 2 * ACCEL_MPS2 * car.distance_m) - speed_mps) / ACCEL_MPS2
    return car.distance_m / car.desired_mps + recovery_s(speed_mps, car.desired_mps)


@inlined
def recovery_s(speed_mps: float, desired_mps: float) -> float:
    """The time lost in regaining the desired speed."""
    return max(desired_mps - speed_mps, 0.0) ** 2 / (2 * ACCEL_MPS2 * desired_mps)


@inlined
def forecast(
    car: Record, road: Record, cycle_s: float, earliest_s: float, leader_s: float
) -> tuple[float, float, float]:
    """The time until it crosses, the green left at its turn, and the green gone when it crosses."""
    headway_s = (_EQUIPPED_HEADWAY_S if car.equipped else _HUMAN_HEADWAY_S) + _SPACING_M / car.desired_mps
    crossing_s = max(earliest_s, leader_s + headway_s)
    margin_s, into_s = place_in_cycle(car, road, cycle_s + crossing_s)
    if margin_s < 0:
        return crossing_s + road.cycle_s - into_s + _START_S, margin_s, _START_S
    if into_s < _START_S and into_s < crossing_s:
        return crossing_s - into_s + _START_S, margin_s, _START_S
    return crossing_s, margin_s, into_s


@inlined
def place_in_cycle(car: Record, road: Record, time_s: float) -> tuple[float, float]:
    """The time left to cross in, and the time since the green began. Those too near to stop use some yellow."""
    into_s = time_s - road.cycle_s * math.floor(time_s / road.cycle_s)
    return road.green_s + max(car.desired_mps / (2 * DECEL_MPS2) - 0.7, 0.0) - into_s, into_s
