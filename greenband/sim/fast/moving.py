"""Driving the planned speeds: dawdling, crossing onto the next lanes, scheduled stops and arrival."""

import math

from greenband.jit import inlined
from greenband.sim.fast.krauss import halting_mps, uniform
from greenband.sim.fast.lanes import NONE, first_ahead, link, overhang_m, unlink
from greenband.sim.fast.types import FAR, Data, Model, Record, Table
from greenband.sim.sensed import GRIDLOCK_S, STOPPED_MPS

_PONDER_S = 1.95  # how often a driver who is in a good lane thinks about another
_FADING_HZ = 0.1  # how fast a driver forgets a higher speed


@inlined
def is_commanded(commands: Table, slot: int) -> bool:
    """`commands` holds an acceleration or NaN for each slot, or is empty."""
    return slot < len(commands) and not math.isnan(commands[slot])


@inlined
def move_vehicles(model: Model, data: Data, world: Record, awake: int, commands: Table) -> int:
    """Move those in `data.chosen`, and cut that list to the ones whose lane or gap has to be looked at."""
    step_s = model.step_s
    per_step_hz = 1 / step_s
    chosen = 0
    for index in range(awake):
        slot = data.chosen[index]
        vehicle = data.vehicles[slot]
        kind, node, leader = model.types[vehicle.type], model.nodes[vehicle.node], data.vehicles[vehicle.ahead]
        speed_mps = vehicle.planned_mps * 1.0  # in double precision
        dawdled_mps = speed_mps - step_s * kind.imperfection * min(speed_mps, kind.accel_mps2) * uniform(vehicle)
        gentle_mps = max(vehicle.speed_mps - kind.loss_mps, 0.0)
        if not is_commanded(commands, slot):
            speed_mps = min(speed_mps, max(min(dawdled_mps, vehicle.advice_mps), gentle_mps))
        vehicle.position_m += speed_mps * step_s
        vehicle.odometer_m += speed_mps * step_s
        vehicle.accel_mps2 = (speed_mps - vehicle.speed_mps) * per_step_hz
        vehicle.speed_mps, vehicle.advice_mps = speed_mps, FAR
        if node.stop and _dwell(model, data, world, vehicle, node):
            continue
        count_time(world, vehicle, speed_mps, step_s)
        vehicle.unpondered_s *= (node.outer | node.inner) != 0
        pondering = (node.offset != 0) | (vehicle.unpondered_s >= _PONDER_S)
        limit_m = min(_end_m(vehicle, node), leader.position_m - leader.length_m)
        data.chosen[chosen] = slot
        chosen += pondering | (vehicle.position_m > limit_m)
    world.updates += world.driving
    # Only now does every vehicle have the position by which it is sorted into its new lane.
    for index in range(chosen):
        vehicle = data.vehicles[data.chosen[index]]
        if vehicle.position_m > _end_m(vehicle, model.nodes[vehicle.node]):
            _cross(model, data, world, data.chosen[index])
            if vehicle.lane < 0 and is_commanded(commands, data.chosen[index]):
                commands[data.chosen[index]] = math.nan  # the next vehicle in this slot must not inherit it
    return chosen


@inlined
def count_time(world: Record, vehicle: Record, speed_mps: float, step_s: float) -> None:
    standing = speed_mps <= STOPPED_MPS  # not a branch, which would be hard to predict
    vehicle.time_loss_s += step_s * (1 - speed_mps / vehicle.desired_mps) if speed_mps else step_s
    vehicle.waiting_s += step_s * standing
    vehicle.standing_s = (vehicle.standing_s + step_s) * standing
    world.gridlock |= vehicle.standing_s >= GRIDLOCK_S
    vehicle.unpondered_s += step_s
    faded_mps = vehicle.recent_mps + (speed_mps - vehicle.recent_mps) * step_s * _FADING_HZ
    vehicle.recent_mps = max(speed_mps, faded_mps, 1e-3)


@inlined
def _end_m(vehicle: Record, node: Record) -> float:
    return vehicle.arrival_m if node.last else node.length_m


@inlined
def _cross(model: Model, data: Data, world: Record, slot: int) -> None:
    vehicle = data.vehicles[slot]
    node_index, node = vehicle.node, model.nodes[vehicle.node]
    unlink(model, data, vehicle)
    while vehicle.position_m > node.length_m and node.next:
        vehicle.position_m -= node.length_m
        lane = data.lanes[node.lane]
        lane.passed += 1
        if vehicle.length_m - vehicle.position_m > overhang_m(data, lane):
            lane.leaver, lane.leaver_trip = slot, vehicle.trip
            lane.leaver_odometer_m = vehicle.odometer_m - vehicle.position_m
        node_index, node = node.next, model.nodes[node.next]
        if node.inside:
            inner = model.lanes[node.lane]
            data.busy[inner.junction] |= inner.bit
            vehicle.committed_s = world.time_s - world.begin_s if inner.decides else FAR
    if node.last and vehicle.position_m > vehicle.arrival_m:
        vehicle.odometer_m -= vehicle.position_m - vehicle.arrival_m
        record_trip(data, vehicle).arrived_s = world.time_s
        world.driving -= 1
        last = data.driving[world.driving]
        data.driving[vehicle.rank], data.vehicles[last].rank = last, vehicle.rank
        vehicle.lane, vehicle.trip, vehicle.behind, world.free_slot = -1, 0, world.free_slot, slot
        return
    vehicle.unpondered_s = min(vehicle.unpondered_s, model.step_s)
    before_mps = vehicle.desired_mps
    vehicle.position_m, vehicle.jam_m = min(vehicle.position_m, node.length_m), -1.0
    link(model, data, slot, node_index, first_ahead(data, node.lane, vehicle.position_m, NONE))
    # SUMO measures the step's time loss against the limit of the lane on which it ends.
    vehicle.time_loss_s += model.step_s * vehicle.speed_mps * (1 / before_mps - 1 / vehicle.desired_mps)


@inlined
def record_trip(data: Data, vehicle: Record) -> Record:
    trip = data.trips[vehicle.trip]
    trip.time_loss_s, trip.waiting_s, trip.distance_m = vehicle.time_loss_s, vehicle.waiting_s, vehicle.odometer_m
    return trip


@inlined
def _dwell(model: Model, data: Data, world: Record, vehicle: Record, node: Record) -> bool:
    """Serve the stop on this lane; true while the vehicle stands at it."""
    stop = model.stops[node.stop]
    kind, step_s = model.types[vehicle.type], model.step_s
    if vehicle.dwell_s <= 0:
        # SUMO counts neither the braking for a stop nor the pulling away as time lost.
        allowed_mps = halting_mps(node.reach_m - vehicle.position_m + vehicle.speed_mps * step_s, kind, step_s)
        if 0 < allowed_mps < vehicle.desired_mps:
            vehicle.time_loss_s -= step_s * vehicle.speed_mps * (1 / allowed_mps - 1 / vehicle.desired_mps)
        second_in_line = (
            data.vehicles[vehicle.ahead].dwell_s > 0 and vehicle.position_m - vehicle.length_m >= stop.start_m
        )
        if vehicle.speed_mps > STOPPED_MPS or not (second_in_line or vehicle.position_m > node.reach_m - 0.2):
            return False
        vehicle.dwell_s = max(stop.duration_s, stop.until_s - world.time_s, model.step_s)
    vehicle.dwell_s -= model.step_s
    vehicle.standing_s, vehicle.advice_mps = 0.0, 0.0
    if vehicle.dwell_s < 0.5 * step_s:
        vehicle.time_loss_s -= 0.5 * (vehicle.desired_mps / kind.accel_mps2 - step_s)
        vehicle.dwell_s, vehicle.node, vehicle.advice_mps, vehicle.jam_m = 0.0, stop.resume_node, FAR, -1.0
    return True


@inlined
def separate(data: Data, vehicle: Record) -> None:
    """Undo an overlap, which SUMO would report as a collision, by holding back the vehicles behind."""
    while vehicle.ahead:
        leader = data.vehicles[vehicle.ahead]
        excess_m = vehicle.position_m - (leader.position_m - leader.length_m)
        if excess_m <= 0:
            return
        vehicle.position_m -= excess_m + 1e-3
        vehicle.speed_mps = min(vehicle.speed_mps, leader.speed_mps)
        vehicle = data.vehicles[vehicle.behind]
