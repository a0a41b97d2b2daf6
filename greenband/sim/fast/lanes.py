"""The vehicles of a lane as a linked list, and finding those ahead and behind."""

from typing import Any

import numpy as np

from greenband.jit import inlined
from greenband.sim.fast.krauss import desired_mps
from greenband.sim.fast.types import FAR, Data, Model, Record

NONE: Any = np.uint32(0)
_MAX_HOPS = 12  # no list of upstream lanes reaches further


@inlined
def unlink(model: Model, data: Data, vehicle: Record) -> None:
    lane = data.lanes[model.nodes[vehicle.node].lane]
    if vehicle.ahead:
        data.vehicles[vehicle.ahead].behind = vehicle.behind
    else:
        lane.head = vehicle.behind
    if vehicle.behind:
        data.vehicles[vehicle.behind].ahead = vehicle.ahead
    else:
        lane.tail = vehicle.ahead
    lane.occupied_m = lane.occupied_m - vehicle.length_m - model.types[vehicle.type].min_gap_m if lane.tail else 0.0


@inlined
def link(model: Model, data: Data, slot: int, node_index: int, ahead: int) -> None:
    """Put a vehicle on a node's lane, right behind `ahead`."""
    vehicle, node = data.vehicles[slot], model.nodes[node_index]
    lane, kind = data.lanes[node.lane], model.types[vehicle.type]
    vehicle.node, vehicle.lane, vehicle.ahead = node_index, node.lane, ahead
    vehicle.desired_mps = desired_mps(node, kind, vehicle.speed_factor)
    vehicle.red_signal = 0
    vehicle.behind = behind(data, node.lane, ahead)
    if ahead:
        data.vehicles[ahead].behind = slot
    else:
        lane.head = slot
    if vehicle.behind:
        data.vehicles[vehicle.behind].ahead = slot
    else:
        lane.tail = slot
    lane.occupied_m += vehicle.length_m + kind.min_gap_m


@inlined
def behind(data: Data, lane: int, ahead: int) -> int:
    return data.vehicles[ahead].behind if ahead else data.lanes[lane].head


@inlined
def first_ahead(data: Data, lane: int, position_m: float, guess: int) -> int:
    """The nearest vehicle whose front is at or beyond a position. The search starts at `guess`, if on that lane."""
    slot = guess if data.vehicles[guess].lane == lane else data.lanes[lane].tail
    while slot and data.vehicles[slot].position_m >= position_m:
        follower = data.vehicles[slot].behind
        if not follower or data.vehicles[follower].position_m < position_m:
            return slot
        slot = follower
    while slot and data.vehicles[slot].position_m < position_m:
        slot = data.vehicles[slot].ahead
    return slot


@inlined
def overhang_m(data: Data, lane: Record) -> float:
    """How far the back of the vehicle that last left a lane still reaches into it; negative once it is gone."""
    leaver = data.vehicles[lane.leaver]
    if leaver.trip != lane.leaver_trip:
        return -FAR
    return leaver.length_m - (leaver.odometer_m - lane.leaver_odometer_m)


@inlined
def lift_overhang(model: Model, data: Data, slot: int) -> None:
    """A vehicle that moves sideways takes its back off the lanes that it came by."""
    vehicle = data.vehicles[slot]
    lane = model.lanes[vehicle.lane]
    for index in range(lane.first_upstream, lane.end_upstream):
        feeder = model.upstream[index]
        if feeder.between_m > vehicle.length_m - vehicle.position_m:
            return
        if data.lanes[feeder.lane].leaver == slot:
            data.lanes[feeder.lane].leaver = 0


@inlined
def leader_along(
    model: Model, data: Data, node_index: int, ahead: int, position_m: float, range_m: float
) -> tuple[int, float]:
    """The next vehicle on a node's path, and the distance to its back. `ahead` is the next on the node's own lane."""
    node = model.nodes[node_index]
    start_m = -float(position_m)
    while not ahead:
        start_m += node.length_m
        lane = data.lanes[node.lane]
        if lane.leaver and overhang_m(data, lane) > 0:
            return lane.leaver, start_m - overhang_m(data, lane)
        if start_m > range_m or not node.next:
            return NONE, FAR
        node = model.nodes[node.next]
        ahead = data.lanes[node.lane].tail
    return ahead, start_m + data.vehicles[ahead].position_m - data.vehicles[ahead].length_m


@inlined
def node_on(model: Model, vehicle: Record, lane: int) -> int:
    """The node by which a vehicle will soon drive along a lane, if it will."""
    node_index = vehicle.node
    for _ in range(_MAX_HOPS):
        if not node_index or model.nodes[node_index].lane == lane:
            return node_index
        node_index = model.nodes[node_index].next
    return NONE


@inlined
def follower_along(model: Model, data: Data, lane: int, ahead: int, back_m: float, range_m: float) -> tuple[int, float]:
    """The next vehicle to come up to a position, from this lane or one that feeds it, and its distance."""
    slot = behind(data, lane, ahead)
    if slot:
        return slot, back_m - data.vehicles[slot].position_m
    nearest_m = FAR
    for index in range(model.lanes[lane].first_upstream, model.lanes[lane].end_upstream):
        feeder = model.upstream[index]
        if back_m + feeder.between_m > min(range_m, nearest_m):
            break
        head = data.lanes[feeder.lane].head
        if head:
            vehicle = data.vehicles[head]
            to_lane_m = feeder.between_m + model.lanes[feeder.lane].length_m - vehicle.position_m
            coming = vehicle.clear_m > to_lane_m or back_m + to_lane_m < 0
            if coming and back_m + to_lane_m < nearest_m and node_on(model, vehicle, lane):
                slot, nearest_m = head, back_m + to_lane_m
    return slot, nearest_m
