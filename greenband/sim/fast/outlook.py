"""How the lanes of an edge look to a driver who knows the next few edges of the route."""

import numpy as np

from greenband.jit import inlined
from greenband.sim.fast.layers import Layers
from greenband.sim.fast.types import EDGES_LOOKED_AT, Record, Table

_ROUNDABOUT_SEEN_M = 300.0

# One lane of an edge.
CHOICE = np.dtype(
    [
        ("reach_m", "f8"),  # how far it can be followed along the route
        ("offset", "i4"),  # to the nearest of the best lanes
        ("leads_on", "?"),
        ("best", "?"),
        ("way", "i4"),  # by which it leads on, or -1
        ("exits", "i4"),  # of the next roundabout that it passes, if it lasts for as long as the route stays on that
        ("circle_m", "f8"),
        ("approach_m", "f8"),  # from its start to that roundabout
    ],
    align=True,
)


@inlined
def look_ahead(layers: Layers, layer: int, seen: Table, choices: Table) -> None:
    """Fill `choices[0]` for a layer's lanes. The driver looks as far as the next stop, and works back from there.

    `seen`, [EDGES_LOOKED_AT + 1], and the rest of `choices`, [EDGES_LOOKED_AT + 1, lane], are scratch.
    """
    last, seen[0] = 0, layers.leg[layer]
    while last < EDGES_LOOKED_AT and layers.following[layer] and layers.legs[seen[last]].stop_lane < 0:
        last, layer = last + 1, layers.following[layer]
        seen[last] = layers.leg[layer]
    for depth in range(last, -1, -1):
        leg = layers.legs[seen[depth]]
        lanes = layers.lanes[leg.first_lane : leg.end_lane]
        own = choices[depth, : len(lanes)]
        for number in range(len(lanes)):
            _begin(own[number], lanes[number], leg)
        if depth < last:
            beyond = layers.legs[seen[depth + 1]]
            _connect(layers.ways, leg, own, choices[depth + 1, : beyond.end_lane - beyond.first_lane])
            if leg.roundabout and not beyond.roundabout:
                for number in range(len(lanes)):
                    own[number].exits, own[number].circle_m, own[number].approach_m = 1, lanes[number].length_m, 0.0
        _point_to_best(own)


@inlined
def _begin(choice: Record, lane: Record, leg: Record) -> None:
    choice.reach_m, choice.leads_on = lane.length_m, lane["index"] == leg.stop_lane
    if leg.stop_lane >= 0:
        choice.reach_m = leg.stop_end_m if choice.leads_on else max(leg.stop_start_m - 0.1, 0.0)
    choice.offset, choice.way, choice.exits, choice.circle_m, choice.approach_m = 0, -1, 0, 0.0, 0.0


@inlined
def _connect(ways: Table, leg: Record, own: Table, targets: Table) -> None:
    furthest_m = furthest_joined_m = 0.0
    for target in targets:
        furthest_m = max(furthest_m, target.reach_m)
    for index in range(leg.first_way, leg.end_way):
        choice, target = own[ways[index].source], targets[ways[index].target]
        furthest_joined_m = max(furthest_joined_m, target.reach_m)
        if choice.way < 0 or _rank(target)[1:] > _rank(targets[ways[choice.way].target])[1:]:
            choice.way = index
    for choice in own:
        if choice.way < 0:
            continue
        way = ways[choice.way]
        target = targets[way.target]
        choice.leads_on, choice.offset = True, target.offset
        if target.exits and target.approach_m < _ROUNDABOUT_SEEN_M:
            driven_m = choice.reach_m + way.inside_m
            choice.exits, choice.circle_m = target.exits + leg.roundabout, target.circle_m + leg.roundabout * driven_m
            choice.approach_m = 0.0 if leg.roundabout else target.approach_m + driven_m
        # A change that cannot be avoided anyway does not count against the lanes that come closest.
        unavoidable = target.reach_m == furthest_joined_m and abs(target.offset) < 2
        choice.reach_m += furthest_m if unavoidable else target.reach_m


@inlined
def _point_to_best(own: Table) -> None:
    best = _rank(own[0])
    for choice in own:
        best = _rank(choice) if _rank(choice) > best else best
    for choice in own:
        choice.best = _rank(choice) == best
    for number in range(len(own)):
        offset = len(own)
        for other in range(len(own)):
            if own[other].best and abs(other - number) < abs(offset):
                offset = other - number
        own[number].offset = offset


@inlined
def _rank(choice: Record) -> tuple[bool, float, int]:
    return choice.leads_on, choice.reach_m, -abs(choice.offset)
