"""The accelerations that an equipped vehicle may choose among. Both engines and the server share this limit.

It obeys the light that is showing, as a human does, and never counts on a green to come.
"""

from greenband.envs.eco.records import Record
from greenband.jit import inlined
from greenband.scenarios.eco.approach import ACCEL_MPS2, DECEL_MPS2, EMERGENCY_MPS2, HEADWAY_S, MIN_GAP_M
from greenband.scenarios.eco.roads import CAR_TYPE
from greenband.sim.fast.krauss import braking_m, halting_mps, horizon_m, reacting_mps
from greenband.sim.fast.model import compile_types

KINDS = compile_types([CAR_TYPE], step_s=1.0)
_CRAWL_MPS = 2.0  # nobody chooses to go slower, except to wait for green near the line
_WAITING_ZONE_M = 50.0
_LINE_GAP_M, _LEAST_LINE_GAP_M, _LEAST_GAP_M = 1.0, 0.1, 0.5


@inlined
def safe_speeds(
    car: Record, kind: Record, gap_m: float, leader_mps: float, road: Record, cycle_s: float
) -> tuple[float, float]:
    """The lowest and highest speed for the coming second, which starts `cycle_s` after a green began."""
    speed_mps, distance_m = float(car.speed_mps), float(car.distance_m)
    gentle_mps, hardest_mps = max(speed_mps - DECEL_MPS2, 0.0), max(speed_mps - EMERGENCY_MPS2, 0.0)
    highest_mps = min(speed_mps + ACCEL_MPS2, max(car.desired_mps, gentle_mps))
    if gap_m < horizon_m(highest_mps, kind, 1.0) + highest_mps + DECEL_MPS2:
        headway_mps = (gap_m + max(leader_mps - DECEL_MPS2, 0.0)) / (1 + HEADWAY_S)
        clear_mps = gap_m - _LEAST_GAP_M + max(leader_mps - EMERGENCY_MPS2, 0.0)  # however hard the leader brakes
        spare_m = max(MIN_GAP_M, min(speed_mps, DECEL_MPS2) * HEADWAY_S)  # so that the headway lasts through a stop
        following_mps = reacting_mps(speed_mps, gap_m - spare_m, leader_mps, kind, 1.0)
        if gap_m < HEADWAY_S * speed_mps - _LEAST_GAP_M:  # a human has cut in, which is no reason to brake hard
            headway_mps = max(headway_mps, gentle_mps)
        highest_mps = max(min(highest_mps, following_mps, clear_mps, headway_mps), hardest_mps)
    if distance_m < 0:  # it regains its speed, so that rolling off the end of the road saves nothing
        return highest_mps, highest_mps

    green, stopping_m = cycle_s < road.green_s, braking_m(speed_mps, kind, 1.0)
    lowest_mps = max(gentle_mps, _CRAWL_MPS) if green or distance_m > _WAITING_ZONE_M else gentle_mps
    if not green:
        room_m, held_mps = distance_m - _LEAST_LINE_GAP_M, min(speed_mps, highest_mps)
        if stopping_m <= distance_m:
            line_m = max(distance_m - _LINE_GAP_M, min(stopping_m, room_m))
            highest_mps = min(highest_mps, halting_mps(line_m, kind, 1.0))
        elif room_m + 1 < held_mps * (road.green_s + road.yellow_s - cycle_s):
            lowest_mps = held_mps  # too near to stop, so it must not dawdle into the red
        else:
            highest_mps = min(highest_mps, room_m, speed_mps - speed_mps**2 / (2 * max(room_m, 0.01)))
        highest_mps = max(highest_mps, hardest_mps)
    return min(lowest_mps, highest_mps), highest_mps
