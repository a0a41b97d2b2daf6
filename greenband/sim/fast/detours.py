"""Other ways for the trips that SUMO routes as they depart, found once by jamming the lights at random."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from greenband.scenarios.demand import Route
from greenband.scenarios.network import Connection, Network
from greenband.scenarios.scenario import Scenario
from greenband.sim.fast.types import ROUTE, Table

_MINOR_PENALTY_S, _TURNAROUND_PENALTY_S = 1.5, 5.0  # what SUMO's router adds
_DRAWS = 24
_WORST_JAM_S = 100.0  # the mean delay at an approach in the last draw
# Large scenarios get fewer draws, so that loading stays in proportion to their size.
_MAX_EDGES_SEARCHED, _MAX_EDGES_LISTED = 10_000_000, 600_000


def find_detours(scenario: Scenario) -> list[list[Route]]:
    """For each of the demand's routes, the ones that a driver would choose among, itself first."""
    network, routes = scenario.network, scenario.demand.routes
    departures = np.concatenate(scenario.demand.draws)
    free = [index for index in np.unique(departures["route"][departures["self_routed"]]) if not routes[index].stops]
    choices = [{route.edges: None} for route in routes]
    searched = len({routes[index].edges[0] for index in free}) * sum(e.function == "normal" for e in network.edges)
    listed = sum(len(routes[index].edges) for index in free)
    draws = min(_DRAWS, _MAX_EDGES_SEARCHED // (searched + 1), _MAX_EDGES_LISTED // (listed + 1))
    by_class = defaultdict(list)
    for index in free:
        by_class[routes[index].vehicle_class].append(index)

    random = np.random.default_rng(0)
    for vehicle_class, indices in by_class.items():
        turns = _turns(network, vehicle_class)
        edges = sorted({edge for turn in turns for edge in turn} | {routes[index].edges[0] for index in indices})
        number = {edge: position for position, edge in enumerate(edges)}
        sources, targets = np.array([(number[a], number[b]) for a, b in turns], dtype=np.int32).reshape(-1, 2).T
        free_s = np.array([_turn_s(network, connection) for connection in turns.values()])
        signalled = np.array([bool(connection.light) for connection in turns.values()])
        origins, rows = np.unique([number[routes[index].edges[0]] for index in indices], return_inverse=True)
        for jam_s in np.geomspace(_WORST_JAM_S / 20, _WORST_JAM_S, draws):
            chance = random.exponential(size=len(edges))[sources]
            turn_s = free_s * (1 + 0.2 * chance) + signalled * jam_s * 0.5 * chance**2
            graph = csr_array((turn_s, (sources, targets)), shape=(len(edges), len(edges)))
            before = dijkstra(graph, indices=origins, return_predecessors=True)[1].tolist()
            for index, row in zip(indices, rows, strict=True):
                path = [number.get(routes[index].edges[-1], origins[row])]
                while before[row][path[-1]] >= 0:
                    path.append(before[row][path[-1]])
                if len(path) > 1:
                    choices[index][tuple(edges[each] for each in reversed(path))] = None
    return [[replace(route, edges=edges) for edges in found] for route, found in zip(routes, choices, strict=True)]


def compile_routes(network: Network, detours: list[list[Route]]) -> tuple[Table, Table]:
    """The routes, and for those with a choice the edges whose times a router sums, those inside junctions too."""

    @cache
    def timed(turn: tuple[int, int]) -> tuple[list[int], float]:
        connection = network.turns[turn][0]
        return [*(network.lanes[inside].edge for inside in connection.via), turn[1]], _penalty_s(connection)

    routes = []
    edges: list[int] = []
    for choices in detours:
        for route in choices:
            first, penalty_s = len(edges), 0.0
            if len(choices) > 1:
                edges.append(route.edges[0])
                for onward, turn_penalty_s in map(timed, pairwise(route.edges)):
                    edges += onward
                    penalty_s += turn_penalty_s
            routes.append((0, route.edges[-1], len(choices), first, len(edges), penalty_s))
    return np.array(routes, dtype=ROUTE), np.array(edges, dtype=np.uint32)


def _turns(network: Network, vehicle_class: str) -> dict[tuple[int, int], Connection]:
    return {
        turn: connection
        for turn, connections in network.turns.items()
        for connection in connections
        if all(
            vehicle_class in network.lanes[lane].classes
            for lane in (connection.from_lane, *connection.via, connection.to_lane)
        )
    }


def _turn_s(network: Network, connection: Connection) -> float:
    lanes = (network.lanes[lane] for lane in (connection.from_lane, *connection.via))
    return sum(lane.length_m / lane.speed_mps for lane in lanes) + _penalty_s(connection)


def _penalty_s(connection: Connection) -> float:
    if connection.direction.lower() == "t":
        return _TURNAROUND_PENALTY_S
    return _MINOR_PENALTY_S if connection.state != "M" and not connection.light else 0.0
