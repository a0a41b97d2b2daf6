"""Routes as layers: one for each edge and remainder of a route, so that routes with the same remainder share them."""

from typing import NamedTuple

import numpy as np

from greenband.scenarios.demand import Route, Stop
from greenband.scenarios.network import Connection, Network
from greenband.sim.fast.roads import entry_link
from greenband.sim.fast.types import Table

_ZIPPER_WARNING_M = 70.0

# An edge as one class of vehicle sees it, with its ways onto the route's next edge or a stop on it.
_LEG = np.dtype(
    [
        ("first_lane", "i4"),  # in `Layers.lanes`, from the kerb inwards
        ("end_lane", "i4"),
        ("first_way", "i4"),
        ("end_way", "i4"),
        ("roundabout", "?"),
        ("stop_lane", "i4"),  # or -1
        ("stop_start_m", "f8"),
        ("stop_end_m", "f8"),
        ("stop_duration_s", "f8"),
        ("stop_until_s", "f8"),
    ],
    align=True,
)
_WAY = np.dtype(
    [
        ("source", "i4"),  # counted among the lanes of its leg
        ("target", "i4"),  # among those of the next
        ("connection", "i4"),
        ("link", "i4"),  # at its entry, or 0 where nobody ever has to stop
        ("waiting_link", "i4"),
        ("first_inside", "i4"),  # in `Layers.lanes`
        ("end_inside", "i4"),
        ("inside_m", "f8"),
        ("warning_m", "f8"),
    ],
    align=True,
)
_LANE = np.dtype([("index", "i4"), ("length_m", "f8"), ("limit_mps", "f8")], align=True)


class Layers(NamedTuple):
    """Layer 0 lies beyond the end of every route, and each other one comes after the layer that follows it."""

    leg: Table  # [layer]
    following: Table  # [layer]
    legs: Table
    ways: Table
    lanes: Table


class LayerBuilder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._layers = {(0, -1): 0}  # by leg and following layer
        self._leg_numbers: dict[tuple[str, int, int | Stop | None], int] = {}
        self._legs: list[tuple[float, ...]] = []
        self._ways: list[tuple[float, ...]] = []
        self._lanes: list[int] = []

    def add(self, route: Route) -> int:
        """Work from the route's end backwards, and return its first layer."""
        places: list[tuple[int, int | Stop | None]] = list(zip(route.edges, (*route.edges[1:], None), strict=True))
        edges, position = list(route.edges), 0
        for stop in route.stops:  # the road up to a stop is a layer of its own, which only its lane leads out of
            position = edges.index(edge := self._network.lanes[stop.lane].edge, position)
            places.insert(position, (edge, stop))
            edges.insert(position, -1)
        layer = 0
        for edge, beyond in reversed(places):
            if (leg := self._leg_numbers.get(key := (route.vehicle_class, edge, beyond))) is None:
                leg = self._leg_numbers[key] = self._add_leg(*key)
            layer = self._layers.setdefault((leg, layer), len(self._layers))
        return layer

    def tables(self) -> Layers:
        leg, following = np.array(list(self._layers), np.int32).T.copy()
        lanes = [
            (index, self._network.lanes[index].length_m, self._network.lanes[index].speed_mps) for index in self._lanes
        ]
        return Layers(leg, following, np.array(self._legs, _LEG), np.array(self._ways, _WAY), np.array(lanes, _LANE))

    def _add_leg(self, vehicle_class: str, edge: int, beyond: int | Stop | None) -> int:
        network, usable, first_way = self._network, self._usable(vehicle_class, edge), len(self._ways)
        targets = self._usable(vehicle_class, beyond) if isinstance(beyond, int) else []
        for source, lane in enumerate(usable):
            for index in network.outgoing[lane]:
                connection = network.connections[index]
                if connection.to_lane in targets and all(
                    vehicle_class in network.lanes[each].classes for each in connection.via
                ):
                    self._add_way(source, targets.index(connection.to_lane), index, connection)
        stop = (-1, 0.0, 0.0, 0.0, 0.0)
        if isinstance(beyond, Stop):
            stop = (beyond.lane, beyond.start_m, beyond.end_m, beyond.duration_s, beyond.until_s)
        self._legs.append((*self._span(usable), first_way, len(self._ways), network.edges[edge].roundabout, *stop))
        return len(self._legs) - 1

    def _add_way(self, source: int, target: int, index: int, connection: Connection) -> None:
        link = entry_link(index) if connection.foes or connection.light or connection.state != "M" else 0
        inside_m = sum(self._network.lanes[lane].length_m for lane in connection.via)
        warning_m = _ZIPPER_WARNING_M if connection.state == "Z" else 0.0
        inside = self._span(list(connection.via))
        self._ways.append((source, target, index, link, entry_link(index) + 1, *inside, inside_m, warning_m))

    def _usable(self, vehicle_class: str, edge: int) -> list[int]:
        own = self._network.edges[edge].lanes
        return [lane for lane in own if vehicle_class in self._network.lanes[lane].classes] or list(own)

    def _span(self, lanes: list[int]) -> tuple[int, int]:
        self._lanes += lanes
        return len(self._lanes) - len(lanes), len(self._lanes)
