"""The movements that lights govern, and where they lie along a route."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from greenband.scenarios.scenario import Scenario


class Movement(NamedTuple):
    light: int  # in the scenario's lights
    from_edge: int
    to_edge: int


class Passing(NamedTuple):
    movement: int
    route_index: int  # of the edge that ends at the stop line
    stop_m: float  # from the start of the route


class Course(NamedTuple):
    starts_m: list[float]  # of each edge of a route, and then the route's end
    passings: list[Passing]


class Movements:
    def __init__(self, scenario: Scenario) -> None:
        self.network = network = scenario.network
        light_index = {light.id: index for index, light in enumerate(scenario.lights)}
        self.all = sorted(
            Movement(light_index[light], *edges)
            for edges, connections in network.turns.items()
            if (light := max(each.light for each in connections)) in light_index
            and network.edges[edges[0]].function == "normal"
        )
        self._index = {(each.from_edge, each.to_edge): index for index, each in enumerate(self.all)}
        self._edge_m = [network.lanes[edge.lanes[0]].length_m for edge in network.edges]
        self._across_m = {
            edges: sum(network.lanes[lane].length_m for lane in connections[0].via)
            for edges, connections in network.turns.items()
        }
        self.lane_start_m = np.zeros(len(network.lanes))  # from the start of the edge that a route counts it under
        for connection in network.connections:
            start_m = network.lanes[connection.from_lane].length_m
            for lane in connection.via:
                self.lane_start_m[lane] = start_m
                start_m += network.lanes[lane].length_m

    def along(self, route: Sequence[int]) -> Course:
        starts_m, passings = [0.0], []
        for index, turn in enumerate(pairwise((*route, -1))):
            end_m = starts_m[-1] + self._edge_m[turn[0]]
            starts_m.append(end_m + self._across_m.get(turn, 0.0))
            if turn in self._index:
                passings.append(Passing(self._index[turn], index, end_m))
        return Course(starts_m, passings)
