"""Treiber's Intelligent Driver Model, integrated as SUMO does it. Its drivers heed leaders and lights, not foes."""

import math

from greenband.jit import inlined
from greenband.sim.fast.krauss import braking_m, horizon_m
from greenband.sim.fast.lanes import leader_along
from greenband.sim.fast.lights import RED, STOP_LINE_GAP_M, YELLOW, rule_at
from greenband.sim.fast.types import Data, Model, Record

_PARTS = 4  # of a step


@inlined
def idm_mps(model: Model, data: Data, vehicle: Record) -> float:
    """The speed that a driver wants for the coming step."""
    kind, node, step_s = model.types[vehicle.type], model.nodes[vehicle.node], model.step_s
    range_m = horizon_m(vehicle.speed_mps + kind.accel_mps2 * step_s, kind, step_s) + vehicle.speed_mps * step_s
    leader, gap_m = leader_along(model, data, vehicle.node, vehicle.ahead, vehicle.position_m, range_m)
    speed_mps = _behind(vehicle, kind, gap_m, data.vehicles[leader].speed_mps, kind.min_gap_m, step_s)
    rule, end_m = rule_at(data, model.links[node.link].signal), node.length_m - vehicle.position_m
    braking_distance_m = braking_m(vehicle.speed_mps, kind, step_s)
    if rule == RED or (rule == YELLOW and braking_distance_m <= end_m):
        line_m = max(end_m - STOP_LINE_GAP_M, min(braking_distance_m, end_m - 0.1))
        speed_mps = min(speed_mps, _behind(vehicle, kind, line_m, 0.0, 0.0, step_s), line_m / step_s)
    return max(speed_mps, vehicle.speed_mps - kind.emergency_decel_mps2 * step_s, 0.0)


@inlined
def _behind(vehicle: Record, kind: Record, gap_m: float, leader_mps: float, min_gap_m: float, step_s: float) -> float:
    speed_mps, part_s = float(vehicle.speed_mps), step_s / _PARTS
    closing_s_per_mps, per_desired = 0.5 / math.sqrt(kind.accel_mps2 * kind.decel_mps2), 1.0 / vehicle.desired_mps
    for _ in range(_PARTS):
        wanted_m = min_gap_m + max(speed_mps * (kind.headway_s + (speed_mps - leader_mps) * closing_s_per_mps), 0.0)
        pace, crowding = (speed_mps * per_desired) ** 2, wanted_m / max(gap_m, 1e-3)
        speed_mps = max(speed_mps + part_s * kind.accel_mps2 * (1 - pace * pace - crowding * crowding), 0.0)
        gap_m -= max(speed_mps - leader_mps, 0.0) * part_s
    return speed_mps
