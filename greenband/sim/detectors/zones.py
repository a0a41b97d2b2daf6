"""Where the detectors look: the stretches of lane before, inside and after each light's junctions."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.network import Network

APPROACH, UPSTREAM, INSIDE, EXIT = range(4)  # UPSTREAM is the part of an approach that lies behind another light

# One lane's part in one zone. A vehicle is `offset_m - position` before the stop line, or `offset_m + position`
# into the exit. `weight` is the share of its vehicles that are taken to use the zone, since routes are not seen.
COVER = np.dtype([("kind", np.int32), ("zone", np.int32), ("offset_m", np.float32), ("weight", np.float32)])
# A connection that vehicles take under a controlled signal. `share` is its usual part of its lane's traffic.
MOVEMENT = np.dtype([("approach", np.int32), ("exit", np.int32), ("signal", np.int32), ("share", np.float32)])

_TURN_ODDS = {"s": 1.0, "L": 0.6, "R": 0.6, "l": 0.25, "r": 0.25, "t": 0.02}
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class Zones:
    """An approach is a lane that ends at a stop line, with the road that leads to it. An exit is the converse."""

    approach_lanes: NDArray[np.int32]  # [approach] light by light
    exit_lanes: NDArray[np.int32]  # [exit]
    movements: NDArray[np.void]  # [movement] MOVEMENT, approach by approach; signals count along the scenario's row
    first_approach: NDArray[np.int32]  # [light + 1]
    first_movement: NDArray[np.int32]  # [approach + 1]
    covers: NDArray[np.void]  # COVER, lane by lane
    first_cover: NDArray[np.int32]  # [lane + 1]


def find_zones(network: Network, lights: Sequence[Light], range_m: float) -> Zones:
    shares = _turn_shares(network)
    covers: list[list[tuple[int, int, float, float]]] = [[] for _ in network.lanes]
    approaches: list[int] = []
    exits: dict[int, int] = {}
    movements: list[tuple[int, int, int, float]] = []
    first_approach, first_movement = [0], [0]
    for light in lights:
        for lane, governed in _by_stop_lane(network, light).items():
            for part, behind_light, offset_m, weight in _follow(network, shares, lane, range_m, upstream=True):
                end_m = offset_m + network.lanes[part].length_m
                covers[part].append((UPSTREAM if behind_light else APPROACH, len(approaches), end_m, weight))
            for index, signal in governed:
                connection = network.connections[index]
                inside_m = sum(network.lanes[via].length_m for via in connection.via)
                for via in connection.via:
                    covers[via].append((INSIDE, len(movements), 0.0, 1 / max(inside_m, 1.0)))
                exit_ = exits.setdefault(connection.to_lane, len(exits))
                movements.append((len(approaches), exit_, signal, shares[index]))
            approaches.append(lane)
            first_movement.append(len(movements))
        first_approach.append(len(approaches))
    for lane, exit_ in exits.items():
        for part, behind_light, offset_m, weight in _follow(network, shares, lane, range_m, upstream=False):
            if not behind_light:
                covers[part].append((EXIT, exit_, offset_m, weight))
    return Zones(
        np.array(approaches, np.int32),
        np.array(list(exits), np.int32),
        np.array(movements, MOVEMENT),
        np.array(first_approach, np.int32),
        np.array(first_movement, np.int32),
        np.array([cover for lane in covers for cover in lane], COVER),
        np.cumsum([0, *map(len, covers)], dtype=np.int32),
    )


def _by_stop_lane(network: Network, light: Light) -> dict[int, list[tuple[int, int]]]:
    """The light's connections for vehicles, each with its signal."""
    governed: dict[int, list[tuple[int, int]]] = {}
    for signal, group in enumerate(light.connections):
        for index in group:
            connection = network.connections[index]
            vehicles = network.lanes[connection.from_lane].classes - {"pedestrian", "ignoring"}
            if connection.signal == signal and vehicles:
                governed.setdefault(connection.from_lane, []).append((index, light.signals[signal]))
    return governed


def _turn_shares(network: Network) -> list[float]:
    odds = [_TURN_ODDS.get(connection.direction, 0.25) for connection in network.connections]
    totals = [sum(odds[index] for index in leaving) for leaving in network.outgoing]
    return [odd / totals[connection.from_lane] for odd, connection in zip(odds, network.connections, strict=True)]


def _follow(
    network: Network, shares: list[float], start: int, range_m: float, upstream: bool
) -> Iterator[tuple[int, bool, float, float]]:
    """Yield each lane within range once, nearest first: whether a light is in between, its distance, its weight."""
    weights, seen = {start: 1.0}, set()
    frontier = [(0.0, start, False)]
    while frontier:
        offset_m, lane, behind_light = heapq.heappop(frontier)
        if lane in seen or offset_m >= range_m or weights[lane] < _LEAST_WEIGHT:
            continue
        seen.add(lane)
        weight = min(weights[lane], 1.0)
        yield lane, behind_light, offset_m, weight
        for index in (network.incoming if upstream else network.outgoing)[lane]:
            connection = network.connections[index]
            if connection.direction == "t":  # or the traffic that has just left would count as arriving
                continue
            onward_m = offset_m + network.lanes[lane].length_m
            for via in connection.via[:: -1 if upstream else 1]:
                if onward_m < range_m:
                    yield via, behind_light, onward_m, weight
                onward_m += network.lanes[via].length_m
            onward = connection.from_lane if upstream else connection.to_lane
            weights[onward] = weights.get(onward, 0.0) + weight * shares[index]
            heapq.heappush(frontier, (onward_m, onward, behind_light or bool(connection.light)))
