"""Bringing vehicles into the network when they are due and there is room."""

import numpy as np

from greenband.jit import inlined
from greenband.scenarios import demand
from greenband.sim.fast.krauss import (
    desired_mps,
    following_mps,
    halting_mps,
    horizon_m,
    secure_gap_m,
    slowing_mps,
    uniform,
)
from greenband.sim.fast.lanes import NONE, first_ahead, follower_along, leader_along, link
from greenband.sim.fast.lights import GO, rule_at
from greenband.sim.fast.routing import choose_route
from greenband.sim.fast.types import FAR, Data, Model, Record

_FOLLOWER_RANGE_M = 60.0
_ARRIVAL_TOLERANCE_M = 0.1
_MAX_REFUSALS = 8  # in one step at one queue


@inlined
def insert_vehicles(model: Model, data: Data, world: Record) -> None:
    """Trips queue at the first lane that they may use, so a long backlog costs no more than a short one."""
    while world.next_trip <= world.trips and data.trips[world.next_trip].due_s <= world.time_s + 1e-6:
        trip = data.trips[world.next_trip]
        choose_route(model, data, trip)
        gate = model.nodes[_first_candidate(model, trip)].lane
        queue = data.lanes[gate]
        if queue.first_waiting:
            data.trips[queue.last_waiting].next_waiting = world.next_trip
        else:
            queue.first_waiting, data.gates[world.gates] = world.next_trip, gate
            world.gates += 1
        queue.last_waiting = world.next_trip
        data.backlog[model.lanes[gate].edge] += 1
        world.next_trip += 1

    still_waiting = 0
    for index in range(world.gates):
        gate = data.gates[index]
        queue = data.lanes[gate]
        data.backlog[model.lanes[gate].edge] -= _admit(model, data, world, queue)
        if queue.first_waiting:
            data.gates[still_waiting] = gate
            still_waiting += 1
    world.gates = still_waiting


@inlined
def _admit(model: Model, data: Data, world: Record, queue: Record) -> int:
    """Let in as many as fit. One that is refused holds up only those who choose the same lane."""
    admitted = refusals = refused_lanes = 0
    before, trip_index = NONE, queue.first_waiting
    while trip_index and refusals < _MAX_REFUSALS:
        trip = data.trips[trip_index]
        node_index = _choose_node(model, data, trip)
        lane_bit = 1 << model.lanes[model.nodes[node_index].lane].index
        if refused_lanes & lane_bit or not _enter(model, data, world, trip_index, node_index):
            before, refused_lanes, refusals = trip_index, refused_lanes | lane_bit, refusals + 1
        else:
            admitted += 1
            if before:
                data.trips[before].next_waiting = trip.next_waiting
            else:
                queue.first_waiting = trip.next_waiting
            if queue.last_waiting == trip_index:
                queue.last_waiting = before
        trip_index = trip.next_waiting
    return admitted


@inlined
def _first_candidate(model: Model, trip: Record) -> int:
    wanted = model.departures[trip.departure].lane
    node_index = model.routes[trip.route].first_node
    while model.nodes[node_index].inner:
        node = model.nodes[node_index]
        if not (node.offset if wanted <= demand.LANE_BEST else model.lanes[node.lane].index < wanted):
            break
        node_index = node.inner
    return node_index


@inlined
def _choose_node(model: Model, data: Data, trip: Record) -> int:
    """The lane with the most room at its start, among those that the trip may use."""
    wanted = model.departures[trip.departure].lane
    chosen = node_index = _first_candidate(model, trip)
    most_room, fastest_outside = -FAR, 0.0
    while node_index and wanted < demand.LANE_FIRST:
        node = model.nodes[node_index]
        if wanted > demand.LANE_BEST or not node.offset:
            last = data.vehicles[data.lanes[node.lane].tail]
            room = uniform(trip) if wanted == demand.LANE_RANDOM else min(last.position_m, node.length_m)
            if room > most_room and (wanted != demand.LANE_BEST_PROBABLE or trip.speed_factor >= fastest_outside):
                chosen, most_room = node_index, room
            fastest_outside = max(fastest_outside, last.speed_factor)
        node_index = node.inner
    return chosen


@inlined
def _wanted_speed(data: Data, trip: Record, departure: Record, lane: int, free_mps: float) -> tuple[float, bool]:
    """The speed to enter at, and whether the driver would rather wait than enter more slowly."""
    wanted = departure.speed_mps
    if wanted >= 0:
        return float(wanted), True
    if wanted == demand.SPEED_AVERAGE:
        slot, count, total_mps = data.lanes[lane].tail, 0, 0.0
        while slot:
            count, total_mps, slot = count + 1, total_mps + data.vehicles[slot].speed_mps, data.vehicles[slot].ahead
        if count:
            return min(free_mps, total_mps / count), True
        return free_mps / max(trip.speed_factor, 1.0), False
    if wanted == demand.SPEED_RANDOM:
        return free_mps * uniform(trip), False
    return free_mps / (trip.speed_factor if wanted == demand.SPEED_LIMIT else 1.0), wanted != demand.SPEED_MAX


@inlined
def _road_mps(model: Model, data: Data, trip: Record, node: Record, position_m: float, speed_mps: float) -> float:
    """The entry speed that the links and limits just ahead allow."""
    kind, end_m = model.types[model.departures[trip.departure].type], float(node.length_m - position_m)
    while end_m < horizon_m(speed_mps, kind, model.step_s) and not node.last:
        if not node.next or rule_at(data, model.links[node.link].signal) != GO:
            return min(speed_mps, halting_mps(end_m, kind, model.step_s))
        node = model.nodes[node.next]
        speed_mps = min(speed_mps, slowing_mps(end_m, node.limit_mps * trip.speed_factor, kind, model.step_s))
        end_m += node.length_m
    return speed_mps


@inlined
def _enter(model: Model, data: Data, world: Record, trip_index: int, node_index: int) -> bool:
    trip, step_s = data.trips[trip_index], model.step_s
    departure = model.departures[trip.departure]
    kind, node = model.types[departure.type], model.nodes[node_index]
    position_m = float(departure.position_m if departure.position_m >= 0 else kind.length_m + 0.1)
    if departure.position_m == demand.POSITION_RANDOM:
        position_m = node.length_m * uniform(trip)
    position_m = min(position_m, node.length_m, node.reach_m)

    free_mps = desired_mps(node, kind, trip.speed_factor)
    ahead = first_ahead(data, node.lane, position_m, NONE)
    range_m = horizon_m(free_mps, kind, step_s) + kind.min_gap_m
    leader, distance_m = leader_along(model, data, node_index, ahead, position_m, range_m)
    if distance_m < kind.min_gap_m:
        return False
    speed_mps, insists = _wanted_speed(data, trip, departure, node.lane, free_mps)
    speed_mps = _road_mps(model, data, trip, node, position_m, speed_mps)
    safe_mps = following_mps(min(distance_m, range_m) - kind.min_gap_m, data.vehicles[leader].speed_mps, kind, step_s)
    if leader and safe_mps < speed_mps:
        if insists:
            return False
        speed_mps = safe_mps
    follower, behind_m = follower_along(model, data, node.lane, ahead, position_m - kind.length_m, _FOLLOWER_RANGE_M)
    other = model.types[data.vehicles[follower].type]
    if behind_m - other.min_gap_m < secure_gap_m(data.vehicles[follower].speed_mps, speed_mps, other, step_s):
        return False

    slot = world.free_slot
    if slot:
        world.free_slot = data.vehicles[slot].behind
    else:
        slot = np.uint32(world.slots_used)
        world.slots_used += 1
    data.vehicles[slot] = data.vehicles[0]
    vehicle = data.vehicles[slot]
    vehicle.trip, vehicle.type, vehicle.random = trip_index, departure.type, trip.random
    vehicle.length_m, vehicle.speed_factor = kind.length_m, trip.speed_factor
    vehicle.arrival_m = departure.arrival_m - _ARRIVAL_TOLERANCE_M
    vehicle.position_m, vehicle.speed_mps, vehicle.recent_mps = position_m, speed_mps, speed_mps + 1e-3
    vehicle.clear_m, vehicle.advice_mps, vehicle.committed_s, vehicle.jam_m = FAR, FAR, FAR, -1.0
    link(model, data, slot, node_index, ahead)
    data.driving[world.driving], vehicle.rank = slot, world.driving
    world.driving += 1
    trip.entered_s = world.time_s
    return True
