"""Safe speeds in discrete time, as in SUMO's default car-following model."""

import math

import numpy as np

from greenband.jit import inlined
from greenband.sim.fast.types import Record

CLOSED_GAP_M = 0.05  # nobody creeps up a gap smaller than this, so that standing queues need no work


@inlined
def desired_mps(node: Record, kind: Record, speed_factor: float) -> float:
    return min(min(node.limit_mps, kind.preferred_mps) * speed_factor, kind.max_speed_mps)


@inlined
def braking_m(speed_mps: float, kind: Record, step_s: float) -> float:
    steps = np.floor(speed_mps * kind.steps_per_mps)
    return step_s * steps * (speed_mps - 0.5 * kind.loss_mps * (steps + 1))


@inlined
def horizon_m(speed_mps: float, kind: Record, step_s: float) -> float:
    """Nothing beyond this distance can hold a vehicle below this speed."""
    return speed_mps * (max(kind.headway_s, step_s) + 0.5 * speed_mps * kind.steps_per_mps * step_s)


@inlined
def _stopping_mps(gap_m: float, headway_s: float, kind: Record, step_s: float) -> float:
    """The highest speed that can be held for the headway and then shed within the gap."""
    if gap_m < CLOSED_GAP_M:
        return 0.0
    gap_m -= 0.001
    per_step_hz = 1 / step_s
    lag = headway_s * per_step_hz - 0.5
    steps = np.floor(math.sqrt(lag * lag + 2 * gap_m * kind.steps_per_mps * per_step_hz) - lag)  # of full braking
    return (gap_m + 0.5 * kind.loss_mps * step_s * steps * (steps + 1)) / (steps * step_s + headway_s)


@inlined
def halting_mps(gap_m: float, kind: Record, step_s: float) -> float:
    """The highest speed from which to halt at a fixed point."""
    return _stopping_mps(gap_m, step_s, kind, step_s)


@inlined
def following_mps(gap_m: float, leader_mps: float, kind: Record, step_s: float) -> float:
    if gap_m < 0:
        return 0.0
    return _stopping_mps(gap_m + braking_m(leader_mps, kind, step_s), kind.headway_s, kind, step_s)


@inlined
def reacting_mps(speed_mps: float, gap_m: float, leader_mps: float, kind: Record, step_s: float) -> float:
    """`following_mps`, except that a driver who is too close brakes no harder than it takes to avoid a crash."""
    safe_mps = following_mps(gap_m, leader_mps, kind, step_s)
    if safe_mps >= speed_mps - kind.loss_mps:
        return safe_mps
    decel_mps2 = float(kind.emergency_decel_mps2)
    if gap_m > 0:
        needed_mps2 = 0.6 * speed_mps**2 / (gap_m + leader_mps**2 / (2 * kind.decel_mps2))  # with a fifth to spare
        decel_mps2 = min(max(needed_mps2, kind.decel_mps2), decel_mps2)
    return max(safe_mps, speed_mps - decel_mps2 * step_s)


@inlined
def secure_gap_m(speed_mps: float, leader_mps: float, kind: Record, step_s: float) -> float:
    own_m = braking_m(speed_mps, kind, step_s) + speed_mps * kind.headway_s
    return max(own_m - braking_m(leader_mps, kind, step_s), 0.0)


@inlined
def slowing_mps(distance_m: float, limit_mps: float, kind: Record, step_s: float) -> float:
    """The highest speed from which to be down to a limit after a distance."""
    spare_m = distance_m - limit_mps * step_s
    if spare_m < 0:
        return limit_mps
    loss_mps = kind.loss_mps
    lag = limit_mps * kind.steps_per_mps + 0.5
    steps = np.floor(math.sqrt(lag * lag + 2 * distance_m * kind.steps_per_mps / step_s) - lag)
    spare_m -= step_s * steps * (limit_mps + 0.5 * loss_mps * (steps + 1))
    return limit_mps + steps * loss_mps + max(spare_m, 0.0) / ((steps + 1) * step_s)


@inlined
def uniform(owner: Record) -> float:
    """The next number in [0, 1) of a vehicle's or trip's own stream, which is the same under every controller."""
    owner.random = owner.random * 1664525 + 1013904223
    return owner.random * 2.0**-32
