"""The speed that a vehicle may drive in the coming step, from all that lies ahead on its route."""

from greenband.jit import inlined
from greenband.sim.fast.idm import idm_mps
from greenband.sim.fast.junctions import crossing_mps, exit_is_full
from greenband.sim.fast.krauss import CLOSED_GAP_M, braking_m, halting_mps, horizon_m, reacting_mps, slowing_mps
from greenband.sim.fast.lanes import overhang_m
from greenband.sim.fast.lights import GO, RED, STOP_LINE_GAP_M, STOP_SIGN, YELLOW, YIELD, rule_at
from greenband.sim.fast.moving import count_time, is_commanded
from greenband.sim.fast.priority import yielding_mps
from greenband.sim.fast.types import FAR, Data, Model, Record, Table

_YIELD_LINE_GAP_M = 0.1
_DOZE_S = 2.95  # how long a driver in a standing queue goes without thinking about another lane
_RED_LETTER = ord("r")


@inlined
def plan_speeds(model: Model, data: Data, world: Record, commands: Table) -> int:
    """Everybody plans from the same moment. Returns the number, listed in `data.chosen`, who do not doze in a queue."""
    yielders = awake = 0
    for rank in range(world.driving):
        slot = data.driving[rank]
        vehicle = data.vehicles[slot]
        kind, leader = model.types[vehicle.type], data.vehicles[vehicle.ahead]
        if is_commanded(commands, slot) or kind.idm:
            _plan_directly(model, data, slot, commands)
            data.chosen[awake] = slot
            awake += 1
            continue
        gap_m = leader.position_m - leader.length_m - vehicle.position_m - kind.min_gap_m  # slot 0 is far ahead
        queued = (gap_m < CLOSED_GAP_M) & (leader.speed_mps == 0)
        at_red = (vehicle.red_signal != 0) & (data.letters[max(vehicle.red_signal, 1) - 1] == _RED_LETTER)
        if (vehicle.speed_mps == 0) & (queued | at_red):
            vehicle.planned_mps = 0.0
            if vehicle.unpondered_s < _DOZE_S and not model.nodes[vehicle.node].stop:
                count_time(world, vehicle, 0.0, model.step_s)
            else:
                data.chosen[awake] = slot
                awake += 1
            continue
        data.chosen[awake] = slot
        awake += 1
        gentle_mps = max(vehicle.desired_mps, vehicle.speed_mps - kind.loss_mps)
        speed_mps = min(vehicle.speed_mps + kind.accel_mps2 * model.step_s, gentle_mps)
        if gap_m < horizon_m(speed_mps, kind, model.step_s):
            speed_mps = min(speed_mps, reacting_mps(vehicle.speed_mps, gap_m, leader.speed_mps, kind, model.step_s))
        vehicle.planned_mps, vehicle.clear_m, vehicle.red_signal = speed_mps, FAR, 0
        node = model.nodes[vehicle.node]
        range_m = horizon_m(speed_mps, kind, model.step_s) + kind.min_gap_m + STOP_LINE_GAP_M + node.warning_m
        near_end = min(node.length_m, node.reach_m) - vehicle.position_m < range_m
        if near_end or node.inside or (data.lanes[node.lane].leaver and not vehicle.ahead):
            yielders += _look_ahead(model, data, slot, range_m, data.yielders[yielders])

    for index in range(yielders):
        data.yielders[index].wait_mps = yielding_mps(model, data, data.yielders[index])
    for index in range(yielders):
        vehicle = data.vehicles[data.yielders[index].slot]
        vehicle.planned_mps = min(vehicle.planned_mps, data.yielders[index].wait_mps)
    return awake


@inlined
def _plan_directly(model: Model, data: Data, slot: int, commands: Table) -> None:
    vehicle = data.vehicles[slot]
    if is_commanded(commands, slot):
        vehicle.planned_mps = max(vehicle.speed_mps + commands[slot] * model.step_s, 0.0)
        vehicle.unpondered_s, vehicle.red_signal = 0.0, 0  # it changes lane only where its route needs that
    else:
        vehicle.planned_mps = idm_mps(model, data, vehicle)


@inlined
def _look_ahead(model: Model, data: Data, slot: int, range_m: float, yielder: Record) -> bool:
    """Lower the plan for the lanes and links within range. True if it has filled in `yielder`."""
    vehicle, step_s = data.vehicles[slot], model.step_s
    kind, node = model.types[vehicle.type], model.nodes[vehicle.node]
    speed_mps, start_m = float(vehicle.planned_mps), -float(vehicle.position_m)
    hardest_mps = vehicle.speed_mps - kind.emergency_decel_mps2 * step_s
    own_lane, following, yielding, room_m = True, vehicle.ahead != 0, False, 0.0
    while True:
        lane, end_m = data.lanes[node.lane], start_m + node.length_m
        if node.inside:
            speed_mps = min(speed_mps, max(crossing_mps(model, data, slot, node.lane, start_m), hardest_mps))
        leader, gap_m = lane.tail, FAR
        if leader and not own_lane:
            gap_m = start_m + data.vehicles[leader].position_m - data.vehicles[leader].length_m
        elif lane.leaver and not following:
            leader, gap_m = lane.leaver, end_m - overhang_m(data, lane)
            if gap_m >= end_m:
                lane.leaver, gap_m = 0, FAR
        if gap_m < range_m:
            following, gap_m = True, gap_m - kind.min_gap_m
            safe_mps = reacting_mps(vehicle.speed_mps, gap_m, data.vehicles[leader].speed_mps, kind, step_s)
            if gap_m < 0:  # it came from another lane, and its back is beside us rather than ahead
                safe_mps = max(safe_mps, halting_mps(start_m - _YIELD_LINE_GAP_M - kind.min_gap_m, kind, step_s))
            speed_mps = min(speed_mps, safe_mps)

        if not node.next:
            if not node.last:
                speed_mps = min(speed_mps, halting_mps(start_m + node.reach_m, kind, step_s))
            break
        if end_m > range_m:
            break
        if node.link:
            link = model.links[node.link]
            rule = _rule_for(data, link)
            braking_distance_m = braking_m(vehicle.speed_mps, kind, step_s)
            can_brake = braking_distance_m <= end_m
            if rule == RED or (can_brake and (rule == YELLOW or _is_blocked(model, data, vehicle, node, room_m))):
                line_m = max(end_m - STOP_LINE_GAP_M, min(braking_distance_m, end_m - _YIELD_LINE_GAP_M))
                speed_mps, vehicle.clear_m = min(speed_mps, halting_mps(line_m, kind, step_s)), end_m - 0.01
                vehicle.red_signal = link.signal + 1 if line_m < CLOSED_GAP_M else 0
                break
            if rule not in (GO, YELLOW):
                wait_mps = halting_mps(end_m - _YIELD_LINE_GAP_M, kind, step_s)
                if wait_mps >= hardest_mps:
                    has_stopped = rule < STOP_SIGN or vehicle.standing_s > 0
                    if yielding or end_m > link.visibility_m or not has_stopped:
                        speed_mps, vehicle.clear_m = min(speed_mps, wait_mps), end_m + 0.01
                        break
                    yielder.slot, yielder.link, yielder.distance_m, yielder.wait_mps = slot, node.link, end_m, wait_mps
                    yielding = True

        if not own_lane:
            room_m += node.length_m - lane.occupied_m
        node, start_m, own_lane = model.nodes[node.next], max(end_m, 1e-3), False
        limit_mps = node.limit_mps * vehicle.speed_factor
        if limit_mps < speed_mps:
            gentle_mps = vehicle.speed_mps - kind.loss_mps
            speed_mps = min(speed_mps, max(slowing_mps(start_m, limit_mps, kind, step_s), gentle_mps))
    vehicle.planned_mps = speed_mps
    return yielding


@inlined
def _rule_for(data: Data, link: Record) -> int:
    """Vehicles that may wait inside a junction give way there, whatever their light has turned to since."""
    rule = rule_at(data, link.signal)
    if link.inside:
        return GO if rule == GO else YIELD
    return GO if link.waits_inside and rule == YIELD else rule


@inlined
def _is_blocked(model: Model, data: Data, vehicle: Record, node: Record, room_m: float) -> bool:
    if not model.links[node.link].keep_clear or model.lanes[vehicle.lane].roundabout:
        return False
    return exit_is_full(model, data, vehicle, node, room_m)
