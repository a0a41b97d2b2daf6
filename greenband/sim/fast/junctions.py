"""Keeping clear of vehicles that are already in a junction, and out of one that cannot be left."""

from greenband.jit import inlined
from greenband.sim.fast.krauss import following_mps, halting_mps
from greenband.sim.fast.lanes import NONE, overhang_m
from greenband.sim.fast.lights import GO, RED, YELLOW, YIELD, rule_at
from greenband.sim.fast.types import FAR, MERGE, SHARED_BIT, SPLIT, WAITING_AREA, Data, Model, Record
from greenband.sim.sensed import STOPPED_MPS

_ROOM_LOOKED_AT = 5  # vehicle lengths of road beyond a junction


@inlined
def _passing_mps(
    model: Model, vehicle: Record, start_m: float, conflict: Record, foe: Record, foe_back_m: float, foe_first: bool
) -> float:
    """The speed that one foe allows. `start_m` is the distance to the start of the lane that has the conflict."""
    kind = model.types[vehicle.type]
    distance_m, foe_distance_m = start_m + conflict.at_m, conflict.foe_at_m - foe_back_m
    foe_entered = foe_distance_m < foe.length_m
    foe_in_front = foe_distance_m - foe.length_m < distance_m
    foe_coming = foe_first and foe.speed_mps > STOPPED_MPS
    if conflict.kind == MERGE:
        matters = (foe_in_front and foe_entered) or (foe_coming and (foe_in_front or start_m > 0))
    elif foe_distance_m + conflict.foe_width_m < 0:
        matters = False
    elif conflict.kind == SPLIT:
        matters = foe_in_front
    elif conflict.kind == WAITING_AREA:
        matters = start_m > 0
    else:
        matters = distance_m > 0 and (foe_entered or foe_coming)
    if not matters:
        return FAR

    gap_m = distance_m - kind.min_gap_m - foe_distance_m - conflict.foe_width_m
    if gap_m >= 0 and conflict.kind != WAITING_AREA:
        speed_mps = following_mps(gap_m, foe.speed_mps, kind, model.step_s)
    else:
        speed_mps = halting_mps(start_m - 0.1, kind, model.step_s)
    if conflict.kind in (MERGE, SPLIT, WAITING_AREA):
        return speed_mps
    # At a crossing point it is enough to arrive as the foe leaves.
    clear_s = (foe_distance_m + conflict.foe_width_m + kind.min_gap_m) / max(foe.speed_mps, STOPPED_MPS)
    final_mps = max(vehicle.speed_mps, 2 * (distance_m - kind.min_gap_m) / clear_s - vehicle.speed_mps)
    timed_mps = vehicle.speed_mps + model.step_s * (final_mps - vehicle.speed_mps) / clear_s
    return max(speed_mps, min(timed_mps, halting_mps(distance_m - kind.min_gap_m, kind, model.step_s)))


@inlined
def crossing_mps(model: Model, data: Data, slot: int, lane_index: int, start_m: float) -> float:
    """The speed that the vehicles in a junction allow on one of its lanes."""
    lane, vehicle = model.lanes[lane_index], data.vehicles[slot]
    speed_mps = FAR
    busy = data.busy[lane.junction] & lane.conflict_bits
    if not busy:
        return speed_mps
    committed_s = vehicle.committed_s if start_m <= 0 else FAR
    for index in range(lane.first_conflict, lane.end_conflict):
        conflict = model.conflicts[index]
        if not busy & conflict.foe_bit:
            continue
        foe_lane, state = model.lanes[conflict.foe_lane], data.lanes[conflict.foe_lane]
        both_green = max(rule_at(data, lane.signal), rule_at(data, foe_lane.signal)) <= YIELD
        if conflict.kind == WAITING_AREA and both_green and data.letters[foe_lane.signal] != ord("m"):
            continue
        foe_slot, leaving_m = state.head, overhang_m(data, state)
        if leaving_m > 0:
            foe_slot = state.leaver
        elif not foe_slot and foe_lane.bit != SHARED_BIT:
            data.busy[lane.junction] &= ~foe_lane.bit
        while foe_slot:
            foe = data.vehicles[foe_slot]
            if leaving_m > 0:
                back_m, first, following = foe_lane.length_m - leaving_m, True, state.head
            else:
                back_m, following = float(foe.position_m - foe.length_m), foe.behind
                first = committed_s == FAR or (foe.committed_s, foe_slot) < (committed_s, slot)
            if foe_slot != slot:
                speed_mps = min(speed_mps, _passing_mps(model, vehicle, start_m, conflict, foe, back_m, first))
            foe_slot, leaving_m = following, 0.0
    return speed_mps


@inlined
def exit_is_full(model: Model, data: Data, vehicle: Record, node: Record, room_m: float) -> bool:
    """Whether a vehicle would come to stand in the junction at the end of a node. `room_m` is free before it."""
    room_m -= vehicle.length_m + model.types[vehicle.type].min_gap_m
    slot = vehicle.ahead
    while slot:
        other = data.vehicles[slot]
        room_m -= other.length_m + model.types[other.type].min_gap_m
        slot = other.ahead
    road_m, kept_clear = 0.0, True
    while node.next and room_m < 0:
        node = model.nodes[node.next]
        state = data.lanes[node.lane]
        if node.inside and kept_clear:
            room_m -= state.occupied_m
            continue
        slot = state.tail
        while slot:
            other = data.vehicles[slot]
            if room_m + other.position_m - other.length_m >= 0:
                return False
            if other.speed_mps < STOPPED_MPS:
                return True
            room_m -= other.length_m + model.types[other.type].min_gap_m
            slot = other.ahead
        room_m += node.length_m
        if node.inside:
            continue
        kept_clear = model.links[node.link].keep_clear
        rule = rule_at(data, model.links[node.link].signal)
        held = state.tail != NONE and (rule != GO or data.vehicles[state.tail].clear_m < FAR)
        if held:
            return room_m < 0
        road_m += node.length_m
        if rule in (YELLOW, RED) or road_m > _ROOM_LOOKED_AT * vehicle.length_m:
            break
    return False
