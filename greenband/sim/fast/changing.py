"""Why drivers change lane: to follow their route, to help another, to gain speed, or to keep to the outer lane."""

from greenband.jit import inlined
from greenband.sim.fast.krauss import braking_m, desired_mps, following_mps, horizon_m, secure_gap_m
from greenband.sim.fast.lanes import leader_along
from greenband.sim.fast.merging import leader_beside, move_over
from greenband.sim.fast.moving import separate
from greenband.sim.fast.types import EDGES_LOOKED_AT, Data, Model, Record

_NOTICE_S = 10.0  # how early a driver needs to be in the next lane outwards; twice that inwards
_INWARD_URGE, _OUTWARD_URGE = 0.2, -2.0  # the gains, summed over time, that are worth a change
_TURN_LANE_M = 200.0  # nobody leaves the right lane for one that leads elsewhere this soon
_ROUNDABOUT_STRETCH, _INNER_LANE_FAVOUR_M = 9.0, 20.0
_WORTHWHILE_S = 20.0  # a lane that must be left sooner is not worth changing to
_KEEP_OUT_AFTER_S = 5.0  # of a free outer lane
_FREE_FOR_S_PER_MPS = 7.0  # how long the outer lane must stay free to count as free


@inlined
def change_lanes(model: Model, data: Data, chosen: int) -> None:
    for index in range(chosen):
        slot = data.chosen[index]
        vehicle = data.vehicles[slot]
        if vehicle.lane < 0:
            continue
        separate(data, vehicle)
        separate(data, data.vehicles[vehicle.behind])
        node = model.nodes[vehicle.node]
        if node.outer or node.inner:
            side, left_m, urgent = _wish(model, data, vehicle, node)
            vehicle.asked, vehicle.unpondered_s = 0, 0.0
            if side:
                move_over(model, data, slot, side, left_m, urgent)


@inlined
def _wish(model: Model, data: Data, vehicle: Record, node: Record) -> tuple[int, float, bool]:
    """The side that a driver wants to move to (0 for none), the distance left to do so, and whether it must."""
    kind = model.types[vehicle.type]
    span_m, left_m = vehicle.length_m + kind.min_gap_m, float(node.reach_m - vehicle.position_m)
    leader = data.vehicles[vehicle.ahead]
    for side in (-1, 1):
        target = node.outer if side < 0 else node.inner
        if not target:
            continue
        beside = model.nodes[target]
        notice_m = vehicle.recent_mps * _NOTICE_S * (1 if side < 0 else 2) + 2 * span_m
        needed = node.offset * side > 0
        bonus_m = _roundabout_bonus_m(model, data, node if side < 0 else beside)
        room_m, left_m = beside.reach_m + bonus_m - vehicle.position_m, node.reach_m + bonus_m - vehicle.position_m
        if leader.dwell_s > 0 and not node.stop and node.offset * side >= 0:
            to_leader_m = leader.position_m - leader.length_m - vehicle.position_m
            if to_leader_m < notice_m and room_m > to_leader_m + leader.length_m + 2 * span_m:
                return side, float(to_leader_m), True
        if needed:
            if (
                left_m - _jam_m(model, data, vehicle, node, data.lanes[beside.lane].occupied_m)
                < abs(node.offset) * notice_m
            ):
                return side, left_m, True
        elif node.offset or beside.offset:  # it would have to come back
            if not node.offset and not bonus_m and beside.reach_m < _TURN_LANE_M:
                continue
            return_m = (abs(node.offset) + 2) * notice_m
            occupied_m = max(data.lanes[node.lane].occupied_m, data.lanes[beside.lane].occupied_m)
            if room_m < return_m or room_m - _jam_m(model, data, vehicle, node, occupied_m) < return_m:
                continue
        if bonus_m:
            if side < 0:
                continue
            return side, left_m, False
        if vehicle.asked == side:
            return side, left_m, False
        if _is_tempted(model, data, vehicle, node, target, side, needed):
            return side, left_m, False
    return 0, left_m, False


@inlined
def _roundabout_bonus_m(model: Model, data: Data, inner: Record) -> float:
    """Drivers who go far round a roundabout take its inner lane as if it led further, unless it is the fuller one."""
    if not inner.circle_m:
        return 0.0
    node, inner_m, outer_m, entered = inner, 0.0, 0.0, False
    while node.inside or model.lanes[node.lane].roundabout or not entered:
        entered |= model.lanes[node.lane].roundabout
        if node.outer:
            inner_m += data.lanes[node.lane].occupied_m
            outer_m += data.lanes[model.nodes[node.outer].lane].occupied_m
        if not node.next:
            break
        node = model.nodes[node.next]
    favour = (outer_m - inner_m + _INNER_LANE_FAVOUR_M) / (max(inner_m, outer_m) + _INNER_LANE_FAVOUR_M)
    return _ROUNDABOUT_STRETCH * inner.circle_m * max(favour, 0.0)


@inlined
def _jam_m(model: Model, data: Data, vehicle: Record, node: Record, occupied_m: float) -> float:
    """The length of the vehicles ahead on the lanes that lead along the route. A driver looks once per edge."""
    if vehicle.jam_m < 0:
        best = node
        while best.offset:
            best = model.nodes[best.outer if best.offset < 0 else best.inner]
        vehicle.jam_m, edges = 0.0, 0
        while best.next and edges < EDGES_LOOKED_AT:
            best = model.nodes[best.next]
            if not best.inside:
                vehicle.jam_m += data.lanes[best.lane].occupied_m
                edges += 1
    return vehicle.jam_m + min(occupied_m, node.length_m - vehicle.position_m)


@inlined
def _prospect_mps(model: Model, data: Data, vehicle: Record, node: Record, leader: int, gap_m: float) -> float:
    """The speed that a lane would allow, behind its leader or before its end."""
    kind, other = model.types[vehicle.type], data.vehicles[leader]
    free_mps = desired_mps(node, kind, vehicle.speed_factor)
    if not leader:
        gap_m = node.reach_m - vehicle.position_m
    if gap_m > horizon_m(free_mps, kind, model.step_s):
        return free_mps
    return min(free_mps, following_mps(gap_m, other.speed_mps, kind, model.step_s))


@inlined
def _is_tempted(model: Model, data: Data, vehicle: Record, node: Record, target: int, side: int, needed: bool) -> bool:
    """Add up what the neighbouring lane would have gained, and say whether that is enough by now."""
    kind, beside, step_s = model.types[vehicle.type], model.nodes[target], model.step_s
    range_m = horizon_m(vehicle.speed_mps, kind, step_s) + kind.min_gap_m
    leader, distance_m = leader_along(model, data, vehicle.node, vehicle.ahead, vehicle.position_m, range_m)
    here_mps = _prospect_mps(model, data, vehicle, node, leader, distance_m - kind.min_gap_m)
    if side > 0 and vehicle.urge < 1e-3 and here_mps >= vehicle.desired_mps and beside.limit_mps <= node.limit_mps:
        return False
    accelerating = data.vehicles[leader].accel_mps2 > 0
    _, leader, gap_m = leader_beside(model, data, vehicle, target)
    there_mps = _prospect_mps(model, data, vehicle, beside, leader, gap_m)
    if accelerating or data.vehicles[leader].accel_mps2 > 0:  # then only the next second can be foreseen
        soon_mps = vehicle.speed_mps + kind.accel_mps2
        here_mps, there_mps = min(here_mps, soon_mps), min(there_mps, soon_mps)
    gain = (there_mps - here_mps) / max(there_mps, 10.0)
    passed_s = vehicle.unpondered_s
    worthwhile = beside.reach_m > _WORTHWHILE_S * vehicle.speed_mps
    if side > 0:
        if gain > 0:
            vehicle.urge += passed_s * gain
        elif vehicle.urge > 0:
            vehicle.urge /= 1 + passed_s * (1.0 if gain < 0 else 0.25)
        tempted = vehicle.urge > _INWARD_URGE and gain > 1e-3 and worthwhile
    elif here_mps - there_mps > 5 / 3.6:
        if vehicle.urge < 0:
            vehicle.urge /= 1 + passed_s
        tempted = False
    else:
        if gain > 0 or vehicle.urge < 0:
            vehicle.urge -= passed_s * gain
        vehicle.keep_out += passed_s * _free_share(model, vehicle, beside, data.vehicles[leader], gap_m)
        tempted = vehicle.keep_out > _KEEP_OUT_AFTER_S or (vehicle.urge < _OUTWARD_URGE and worthwhile)
    return tempted or (needed and gain >= 0 and vehicle.urge * side > 0)


@inlined
def _free_share(model: Model, vehicle: Record, beside: Record, leader: Record, gap_m: float) -> float:
    """For how much of the time that would satisfy it a driver could keep full speed on the outer lane."""
    kind, full_mps = model.types[vehicle.type], vehicle.desired_mps
    wanted_s = _FREE_FOR_S_PER_MPS * max(vehicle.speed_mps, 1.0) * vehicle.speed_factor
    free_m = beside.reach_m - braking_m(full_mps, kind, model.step_s) - full_mps * kind.headway_s
    free_s = free_m / full_mps
    if leader.lane >= 0 and leader.speed_mps < full_mps:
        free_m = min(free_m, gap_m - secure_gap_m(full_mps, leader.speed_mps, kind, model.step_s))
        free_s = min(free_s, free_m / (full_mps - leader.speed_mps))
    return min(max(free_s, 0.0) / wanted_s, 1.0)
