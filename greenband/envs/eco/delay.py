"""The delay that still lies before a vehicle, for the reward. Small actions must change it only a little.

A vehicle's turn is the time at which one at full speed, on the path that it will end up on, would cross the line.
So crossing slowly makes a turn later, and with it those of the whole platoon behind.
"""

import math

from greenband.envs.eco.forecast import place_in_cycle, recovery_s
from greenband.envs.eco.records import Record
from greenband.jit import inlined
from greenband.scenarios.eco.approach import ACCEL_MPS2, DECEL_MPS2

# Measured on long queues: a headway is a time plus the time to drive a distance, and IDM is slow to regain speed.
_EQUIPPED_HEADWAY, _HUMAN_HEADWAY = (0.8, 12.0), (1.2, 11.0)
_HUMAN_SLOWNESS = 1.35
_MOST_WASTE_S = 8.0  # a longer gap is not its doing


@inlined
def forecast_delay(
    car: Record, road: Record, cycle_s: float, earliest_s: float, leader_s: float
) -> tuple[float, float]:
    """Set its delay and waste. Return its turn, after the leader's, and the time it can lose and still keep it."""
    cruising_s = car.distance_m / car.desired_mps
    free_s = cruising_s + recovery_s(car.speed_mps, car.desired_mps) * (1.0 if car.equipped else _HUMAN_SLOWNESS)
    if car.distance_m < 0:
        car.delay_s = free_s - cruising_s
        return free_s, 0.0
    time_s, spacing_m = _EQUIPPED_HEADWAY if car.equipped else _HUMAN_HEADWAY
    headway_s = time_s + spacing_m / road.limit_mps
    turn_s = max(free_s, leader_s + headway_s)
    crossing_s = turn_s - free_s + earliest_s
    margin_s, into_s = place_in_cycle(car, road, cycle_s + crossing_s)
    green_in_s = crossing_s - into_s
    next_s = green_in_s + road.cycle_s + _start_s(car, green_in_s + road.cycle_s)
    # A green that is only just made or missed counts in part, and what is left of one is carried into the next.
    doubt = min(max(0.5 - margin_s / min(0.6 + 0.2 * crossing_s, 6.0), 0.0), 1.0) - (margin_s < 0)
    closed_s = max(next_s - headway_s - turn_s - margin_s, 0.0)
    if margin_s < 0:
        turn_s = max(next_s - max(margin_s + headway_s, 0.0), turn_s)
    elif green_in_s > max(leader_s, 0.0):
        turn_s = max(turn_s, green_in_s + _start_s(car, green_in_s))
    opening_s = green_in_s + (road.cycle_s if margin_s < 0 else 0.0)
    car.waste_s = min(max(turn_s - max(leader_s + headway_s, opening_s), 0.0), _MOST_WASTE_S)
    car.delay_s = turn_s - cruising_s + doubt * closed_s
    return turn_s, turn_s - free_s


@inlined
def _start_s(car: Record, green_in_s: float) -> float:
    """From a green to the turn of the first vehicle. An equipped one can take a run-up, while still able to stop."""
    if not car.equipped:
        return _HUMAN_SLOWNESS * recovery_s(0.0, car.desired_mps)
    run_up_m = max(car.distance_m - car.speed_mps**2 / (2 * DECEL_MPS2), 0.0)
    flying_mps = math.sqrt(2 * run_up_m / (1 / ACCEL_MPS2 + 1 / DECEL_MPS2))
    speed_mps = min(max(flying_mps, car.speed_mps - DECEL_MPS2 * green_in_s), car.desired_mps)
    return speed_mps**2 / (2 * DECEL_MPS2 * car.desired_mps) + recovery_s(speed_mps, car.desired_mps)
