"""Unrolling routes into nodes: every lane of every edge, and the lanes inside the junctions between."""

from typing import NamedTuple

import numpy as np

from greenband.scenarios.demand import Route, Stop
from greenband.scenarios.network import Network
from greenband.sim.fast.outlook import Choice, Outlook, Outlooks
from greenband.sim.fast.roads import entry_link
from greenband.sim.fast.types import EDGES_LOOKED_AT, NODE, STOP, Table

_ZIPPER_WARNING_M = 70.0


class _Node(NamedTuple):
    """A row of `NODE`."""

    lane: int
    length_m: float
    limit_mps: float
    reach_m: float
    next: int = 0
    link: int = 0
    outer: int = 0
    inner: int = 0
    stop: int = 0
    warning_m: float = 0.0
    circle_m: float = 0.0
    offset: int = 0
    inside: bool = False
    last: bool = False


class _Layer(NamedTuple):
    """The nodes of one edge, for one remainder of a route."""

    first_node: int
    outlooks: list[Outlook]  # for a driver who looks 0, 1, 2... edges further, up to the next stop or the end


class RouteUnroller:
    """Works from each route's end backwards, so that routes with the same remainder share their nodes."""

    def __init__(self, network: Network) -> None:
        self.used_connections: set[int] = set()
        self._network = network
        self._nodes = [_Node(0, 0.0, 0.0, 0.0)]
        self._stops = [(0.0, 0.0, 0.0, 0)]
        self._outlooks: dict[str, Outlooks] = {}
        self._layers: dict[tuple[int, str, int, Stop | None], _Layer] = {}

    def first_node(self, route: Route) -> int:
        places: list[tuple[int, Stop | None]] = [(edge, None) for edge in route.edges]
        position = 0
        for stop in route.stops:  # the road up to a stop is a layer of its own, which only its lane leads out of
            edge = self._network.lanes[stop.lane].edge
            position = places.index((edge, None), position)
            places.insert(position, (edge, stop))
        outlooks = self._outlooks.setdefault(route.vehicle_class, Outlooks(self._network, route.vehicle_class))
        layer = _Layer(0, [])
        for edge, halt in reversed(places):
            key = (edge, route.vehicle_class, layer.first_node, halt)
            if key not in self._layers:
                beyond = [halt] if halt else [None, *layer.outlooks[:EDGES_LOOKED_AT]]
                own = [outlooks.of(edge, each) for each in beyond]
                self._layers[key] = _Layer(self._add_nodes(own[-1].choices, layer.first_node, halt), own)
            layer = self._layers[key]
        return layer.first_node

    def tables(self) -> tuple[Table, Table]:
        """The nodes and the stops."""
        return np.array(self._nodes, dtype=NODE), np.array(self._stops, dtype=STOP)

    def _add_nodes(self, choices: list[Choice], following: int, stop: Stop | None) -> int:
        onward = [self._add_passage(choice.connection, following + choice.target) for choice in choices]
        first = len(self._nodes)
        for number, choice in enumerate(choices):
            lane, stop_index, link, state = self._network.lanes[choice.lane], 0, 0, ""
            if stop and choice.leads_on:
                stop_index = len(self._stops)
                self._stops.append((stop.start_m, stop.duration_s, stop.until_s, following + number))
            if choice.connection >= 0:
                connection = self._network.connections[choice.connection]
                state = connection.state
                link = entry_link(choice.connection) if connection.foes or connection.light or state != "M" else 0
            node = _Node(
                lane=choice.lane,
                length_m=lane.length_m,
                limit_mps=lane.speed_mps,
                reach_m=choice.reach_m,
                next=onward[number],
                link=link,
                outer=first + number - 1 if number else 0,
                inner=first + number + 1 if number + 1 < len(choices) else 0,
                stop=stop_index,
                warning_m=_ZIPPER_WARNING_M if state == "Z" else 0.0,
                circle_m=choice.circle_m if choice.exits > 1 else 0.0,
                offset=choice.offset,
                last=not following,
            )
            self._nodes.append(node)
        return first

    def _add_passage(self, connection: int, node: int) -> int:
        """Add the lanes inside the junction that lead to a node, and return the first."""
        if connection < 0:
            return 0
        self.used_connections.add(connection)
        link = 0
        for inside in reversed(self._network.connections[connection].via):
            lane = self._network.lanes[inside]
            self._nodes.append(_Node(inside, lane.length_m, lane.speed_mps, lane.length_m, node, link, inside=True))
            node, link = len(self._nodes) - 1, entry_link(connection) + 1
        return node
