"""Unrolling routes into nodes: every lane of every edge, and the lanes inside the junctions between."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from greenband.jit import inlined, kernel
from greenband.scenarios.demand import Route
from greenband.scenarios.network import Network
from greenband.sim.fast.layers import LayerBuilder, Layers
from greenband.sim.fast.outlook import CHOICE, look_ahead
from greenband.sim.fast.types import EDGES_LOOKED_AT, NODE, STOP, Record, Table


class Unrolled(NamedTuple):
    nodes: Table
    stops: Table
    first_nodes: Table  # [route] the one nearest to the kerb
    used_connections: set[int]


def unroll(network: Network, routes: Iterable[Route]) -> Unrolled:
    builder = LayerBuilder(network)
    starts = [builder.add(route) for route in routes]
    layers = builder.tables()
    legs = layers.legs[layers.leg[1:]]
    widths = legs["end_lane"] - legs["first_lane"]
    most_inside = (layers.ways["end_inside"] - layers.ways["first_inside"]).max(initial=0)
    nodes = np.zeros(1 + int(widths.sum()) * (1 + int(most_inside)), NODE)
    stops = np.zeros(1 + (legs["stop_lane"] >= 0).sum(), STOP)
    first_nodes, used = np.zeros(len(layers.leg), np.uint32), np.zeros(len(network.connections), np.bool_)
    seen, choices = (
        np.zeros(EDGES_LOOKED_AT + 1, np.int32),
        np.zeros((EDGES_LOOKED_AT + 1, widths.max(initial=0)), CHOICE),
    )
    count = _write_nodes(layers, seen, choices, nodes, stops, first_nodes, used)
    return Unrolled(nodes[:count].copy(), stops, first_nodes[starts], set(np.flatnonzero(used).tolist()))


@kernel
def _write_nodes(
    layers: Layers, seen: Table, choices: Table, nodes: Table, stops: Table, first_nodes: Table, used: Table
) -> int:
    count = stop_count = 1
    for layer in range(1, len(layers.leg)):
        look_ahead(layers, layer, seen, choices)
        leg, following = layers.legs[layers.leg[layer]], np.int64(first_nodes[layers.following[layer]])
        width, first = leg.end_lane - leg.first_lane, count
        for choice in choices[0, :width]:
            first += layers.ways[choice.way].end_inside - layers.ways[choice.way].first_inside if choice.way >= 0 else 0
        for number in range(width):
            choice, node = choices[0, number], nodes[first + number]
            _lay(node, layers.lanes[leg.first_lane + number], choice.reach_m)
            node.outer, node.inner = (
                first + number - 1 if number else 0,
                first + number + 1 if number + 1 < width else 0,
            )
            node.offset, node.circle_m, node.last = choice.offset, choice.circle_m * (choice.exits > 1), not following
            if choice.way >= 0:
                way = layers.ways[choice.way]
                node.next, node.link, node.warning_m = following + way.target, way.link, way.warning_m
                count, used[way.connection] = _add_passage(layers.lanes, way, node, nodes, count), True
            elif choice.leads_on:
                stop, node.stop, stop_count = stops[stop_count], stop_count, stop_count + 1
                stop.start_m, stop.duration_s, stop.until_s = leg.stop_start_m, leg.stop_duration_s, leg.stop_until_s
                stop.resume_node = following + number
        first_nodes[layer], count = first, first + width
    return count


@inlined
def _add_passage(lanes: Table, way: Record, node: Record, nodes: Table, count: int) -> int:
    """Put the lanes inside a junction between a node and its next one, last first."""
    for index in range(way.end_inside - 1, way.first_inside - 1, -1):
        inside = nodes[count]
        _lay(inside, lanes[index], lanes[index].length_m)
        inside.next, inside.link, inside.inside = node.next, way.waiting_link * (index < way.end_inside - 1), True
        node.next, count = count, count + 1
    return count


@inlined
def _lay(node: Record, lane: Record, reach_m: float) -> None:
    node.lane, node.length_m, node.limit_mps, node.reach_m = lane["index"], lane.length_m, lane.limit_mps, reach_m
