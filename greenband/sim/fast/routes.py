"""Unrolling routes into nodes: for every lane of every edge, where it leads and how good it is."""

from dataclasses import dataclass

import numpy as np

from greenband.scenarios.demand import Route, Stop
from greenband.scenarios.network import Network
from greenband.sim.fast.roads import entry_link
from greenband.sim.fast.types import NODE, STOP, Table

_ROUNDABOUT_SEEN_M = 300.0


@dataclass(slots=True)
class _Choice:
    """One lane of an edge, as the rest of the route sees it."""

    lane: int
    reach_m: float
    offset: int = 0
    next: int = 0
    link: int = 0
    stop: int = 0
    node: int = 0
    exits: int = 0  # of the next roundabout that it can pass, if it lasts for as long as the route stays on that
    circle_m: float = 0.0
    approach_m: float = 0.0  # from its start to that roundabout


Layer = dict[int, _Choice]  # by lane, from the kerb inwards


class RouteUnroller:
    """Works from each route's end backwards, so that routes with the same remainder share their nodes."""

    def __init__(self, network: Network) -> None:
        self.used_connections: set[int] = set()
        self._network = network
        self._nodes: list[tuple[float, ...]] = [(0,) * len(NODE)]
        self._stops: list[tuple[float, ...]] = [(0,) * len(STOP)]
        self._layers: dict[tuple[int, str, int, Stop | None], Layer] = {}

    def first_node(self, route: Route) -> int:
        stops_at: list[list[Stop]] = [[] for _ in route.edges]
        position = 0
        for stop in route.stops:
            position = route.edges.index(self._network.lanes[stop.lane].edge, position)
            stops_at[position].append(stop)
        layer: Layer = {}
        for edge, stops in zip(reversed(route.edges), reversed(stops_at), strict=True):
            for halt in (None, *reversed(stops)):
                key = (edge, route.vehicle_class, _outermost(layer), halt)
                if key not in self._layers:
                    self._layers[key] = self._add_layer(edge, route.vehicle_class, layer, halt)
                layer = self._layers[key]
        return _outermost(layer)

    def tables(self) -> tuple[Table, Table]:
        """The nodes and the stops."""
        return np.array(self._nodes, dtype=NODE), np.array(self._stops, dtype=STOP)

    def _add_layer(self, edge: int, vehicle_class: str, following: Layer, stop: Stop | None) -> Layer:
        lanes, own = self._network.lanes, self._network.edges[edge].lanes
        usable = [lane for lane in own if vehicle_class in lanes[lane].classes] or list(own)
        layer = {lane: _Choice(lane, lanes[lane].length_m) for lane in usable}
        if stop:
            served = stop.lane if stop.lane in layer else usable[0]
            for choice in layer.values():
                choice.reach_m = stop.end_m if choice.lane == served else max(stop.start_m - 0.1, 0.0)
            layer[served].stop = len(self._stops)
            self._stops.append((stop.start_m, stop.duration_s, stop.until_s, following[served].node))
        elif following:
            for choice in layer.values():
                self._connect(choice, following, vehicle_class)

        choices = list(layer.values())
        ranks = [(bool(choice.next or choice.stop), choice.reach_m, -abs(choice.offset)) for choice in choices]
        best = [number for number, rank in enumerate(ranks) if rank == max(ranks)]
        first = len(self._nodes)
        for number, choice in enumerate(choices):
            choice.node, choice.offset = first + number, min((each - number for each in best), key=abs)
            sides = (choice.node - 1 if number else 0, choice.node + 1 if number + 1 < len(choices) else 0)
            lane = lanes[choice.lane]
            circle_m = choice.circle_m if choice.exits > 1 else 0.0
            measures = (lane.length_m, lane.speed_mps, choice.reach_m, circle_m, choice.offset)
            self._nodes.append(
                (choice.lane, choice.next, choice.link, *sides, choice.stop, *measures, False, not following)
            )
        return layer

    def _connect(self, choice: _Choice, following: Layer, vehicle_class: str) -> None:
        """Lead a lane on by its best connection, through the lanes inside the junction."""
        lanes, connections = self._network.lanes, self._network.connections
        options = [
            (index, following[connections[index].to_lane])
            for index in self._network.outgoing[choice.lane]
            if connections[index].to_lane in following
            and all(vehicle_class in lanes[inside].classes for inside in connections[index].via)
        ]
        circling = self._network.edges[lanes[choice.lane].edge].roundabout
        if circling and not self._network.edges[lanes[next(iter(following))].edge].roundabout:
            choice.exits, choice.circle_m = 1, lanes[choice.lane].length_m
        if not options:
            return
        index, target = max(options, key=lambda option: (option[1].reach_m, -abs(option[1].offset)))
        self.used_connections.add(index)
        connection, choice.next, choice.offset = connections[index], target.node, target.offset
        for number, inside in reversed(list(enumerate(connection.via))):
            lane = lanes[inside]
            link = entry_link(index) + 1 if number < len(connection.via) - 1 else 0
            measures = (lane.length_m, lane.speed_mps, lane.length_m + target.reach_m, 0.0, 0)
            self._nodes.append((inside, choice.next, link, 0, 0, 0, *measures, True, False))
            choice.next = len(self._nodes) - 1
        if target.exits and not choice.exits and target.approach_m < _ROUNDABOUT_SEEN_M:
            driven_m = sum(lanes[lane].length_m for lane in (choice.lane, *connection.via))
            choice.exits, choice.circle_m = target.exits + circling, target.circle_m + circling * driven_m
            choice.approach_m = 0.0 if circling else target.approach_m + driven_m
        if connection.foes or connection.light or connection.state != "M":
            choice.link = entry_link(index)
        # A change that cannot be avoided anyway does not count against the lanes that come closest.
        reachable_m = max(
            following[connections[each].to_lane].reach_m
            for lane in self._network.edges[lanes[choice.lane].edge].lanes
            for each in self._network.outgoing[lane]
            if connections[each].to_lane in following and vehicle_class in lanes[lane].classes
        )
        unavoidable = target.reach_m == reachable_m and abs(target.offset) < 2
        choice.reach_m += max(each.reach_m for each in following.values()) if unavoidable else target.reach_m


def _outermost(layer: Layer) -> int:
    return next(iter(layer.values())).node if layer else 0
