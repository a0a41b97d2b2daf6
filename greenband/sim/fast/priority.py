"""Gap acceptance: whether a vehicle at a minor link may go, given those that approach the links it yields to."""

import math

from greenband.jit import inlined
from greenband.sim.fast.krauss import braking_m, following_mps
from greenband.sim.fast.lanes import node_on
from greenband.sim.fast.lights import ALL_WAY_STOP, GO, RED, YELLOW, YIELD_AMONG_EQUALS, ZIPPER, rule_at
from greenband.sim.fast.types import FAR, Data, Model, Record
from greenband.sim.sensed import STOPPED_MPS

_MARGIN_S = 1.0  # the least time between one vehicle's leaving a junction and the next one's arrival
_FULL_IMPATIENCE_S = 180.0  # after waiting this long, a driver counts on others braking as hard as they can
_FORCED_WAIT_S = 30.0  # how much later a foe is taken to arrive if it has to stop
_STANDOFF_S = 4.0  # where equals all wait for each other, the one who came first goes after this long
_PEERING_MPS = 6.5  # the speed at which a vehicle reaches a link where it slows to look


@inlined
def _passage(
    model: Model, vehicle: Record, link: Record, distance_m: float, speed_mps: float
) -> tuple[float, float, float]:
    """When a vehicle will reach a link and leave the junction behind it, and how fast it will then be."""
    lane, across_m = model.lanes[link.next_lane], link.across_m
    reached_mps = math.sqrt(speed_mps**2 + 2 * model.types[vehicle.type].accel_mps2 * across_m)
    leaving_mps = min(reached_mps, lane.limit_mps * vehicle.speed_factor)
    arrival_s = distance_m / max(vehicle.planned_mps, STOPPED_MPS)
    return (
        arrival_s,
        arrival_s + (across_m + vehicle.length_m) / max(0.5 * (speed_mps + leaving_mps), 1e-3),
        leaving_mps,
    )


@inlined
def _hinders(model: Model, data: Data, yielder: Record, foe_link: Record, foe_slot: int, distance_m: float) -> bool:
    """Whether one vehicle that is bound for a link with priority leaves too little time."""
    vehicle, foe, link = data.vehicles[yielder.slot], data.vehicles[foe_slot], model.links[yielder.link]
    decel_mps2, foe_decel_mps2 = model.types[vehicle.type].decel_mps2, model.types[foe.type].decel_mps2
    rule, foe_rule = rule_at(data, link.signal), rule_at(data, foe_link.signal)
    if link.inside and rule == RED and foe.speed_mps <= STOPPED_MPS:  # it may clear the junction before they start
        return False
    came_first = (vehicle.standing_s, yielder.slot) > (foe.standing_s, foe_slot)
    if came_first and rule == ALL_WAY_STOP:
        return False
    if came_first and rule == YIELD_AMONG_EQUALS and foe.standing_s > _STANDOFF_S:
        return False
    if foe_rule == YELLOW and distance_m > braking_m(foe.speed_mps, model.types[foe.type], model.step_s):
        return False

    foe_mps = min(foe.planned_mps, model.lanes[foe_link.from_lane].limit_mps * foe.speed_factor)
    if foe_rule not in (GO, YELLOW) and distance_m > foe_link.visibility_m:
        foe_mps = min(foe_mps, _PEERING_MPS)
    arrival_s, leaving_s, leaving_mps = _passage(model, vehicle, link, yielder.distance_m, vehicle.planned_mps)
    foe_arrival_s, foe_leaving_s, foe_leaving_mps = _passage(model, foe, foe_link, distance_m, foe_mps)
    merging = link.to_lane == foe_link.to_lane
    if foe_leaving_s < arrival_s:
        too_fast = foe_leaving_mps**2 * decel_mps2 <= vehicle.planned_mps**2 * foe_decel_mps2
        return merging and (arrival_s - foe_leaving_s < _MARGIN_S or too_fast)

    braked_mps2 = foe.planned_mps**2 - 2 * foe_decel_mps2 * max(distance_m - foe.planned_mps, 0.0)
    if vehicle.standing_s > 0 and foe_arrival_s > arrival_s + model.step_s:
        # Once it stands, SUMO's driver counts only on as much braking as its impatience allows. So it lets even
        # distant vehicles by before it merges in front of them.
        impatience = min(vehicle.standing_s / _FULL_IMPATIENCE_S, 1.0)
        lost_mps = foe_decel_mps2 * impatience * (foe_arrival_s - arrival_s - model.step_s)
        braked_mps2 = foe.planned_mps * (foe.planned_mps - 2 * lost_mps)
        if braked_mps2 <= 0:
            foe_arrival_s += impatience * _FORCED_WAIT_S
    if foe_arrival_s > leaving_s + _MARGIN_S:
        return merging and leaving_mps**2 * foe_decel_mps2 <= braked_mps2 * decel_mps2
    return True


@inlined
def _zipping_mps(model: Model, data: Data, yielder: Record, foe_slot: int, distance_m: float) -> float:
    """At a zipper a driver falls in behind whoever is nearer to it, by the time that one gets there."""
    vehicle, foe = data.vehicles[yielder.slot], data.vehicles[foe_slot]
    if (distance_m, foe_slot) > (yielder.distance_m, yielder.slot):
        return FAR
    kind = model.types[vehicle.type]
    gap_m = yielder.distance_m - distance_m - foe.length_m - kind.min_gap_m
    distance_m += model.links[yielder.link].across_m  # the lanes join only beyond the junction
    steps = max(distance_m / max(foe.planned_mps, 1.0) / model.step_s, 1.0)
    in_line_mps = following_mps(gap_m, foe.speed_mps, kind, model.step_s)
    gradual_mps = vehicle.planned_mps + (in_line_mps - vehicle.planned_mps) / steps
    in_time_mps = (gap_m + distance_m) / (steps * model.step_s)
    return max(gradual_mps, in_time_mps, vehicle.speed_mps - kind.loss_mps)


@inlined
def _speed_among(model: Model, data: Data, yielder: Record, foe_link: Record) -> float:
    """The speed that the stream of vehicles bound for one link allows."""
    zipper, speed_mps = rule_at(data, foe_link.signal) == ZIPPER, FAR
    approach = model.lanes[foe_link.from_lane]
    lane, end_m = foe_link.from_lane, 0.0
    for index in range(approach.first_upstream, approach.end_upstream + 1):
        slot = data.lanes[lane].head
        while slot:
            foe = data.vehicles[slot]
            distance_m = end_m + model.lanes[lane].length_m - foe.position_m
            if distance_m < foe.clear_m and foe.planned_mps > 0 and slot != yielder.slot:
                node = model.nodes[node_on(model, foe, foe_link.from_lane)]
                bound_for_it = node.next and model.nodes[node.next].lane == foe_link.next_lane
                if bound_for_it and zipper:
                    speed_mps = min(speed_mps, _zipping_mps(model, data, yielder, slot, distance_m))
                elif bound_for_it and _hinders(model, data, yielder, foe_link, slot, distance_m):
                    return yielder.wait_mps
            slot = foe.behind
        lane, end_m = model.upstream[index].lane, approach.length_m + model.upstream[index].between_m
    return speed_mps


@inlined
def yielding_mps(model: Model, data: Data, yielder: Record) -> float:
    link, speed_mps = model.links[yielder.link], FAR
    for index in range(link.first_foe, link.end_foe):
        foe_link = model.links[model.foes[index]]
        if speed_mps > yielder.wait_mps and rule_at(data, foe_link.signal) != RED:
            speed_mps = min(speed_mps, _speed_among(model, data, yielder, foe_link))
    return speed_mps
