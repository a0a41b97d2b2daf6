"""A bonus, in training, for emptying an approach whose queue blocks traffic that is bound elsewhere.

Such a jam does its harm over an hour, and a learner looks a minute ahead. On delay alone it would serve whichever
approach discharges fastest, and lock the network up. A queue on a road into the network blocks nobody, so has no price.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenband.jit import inlined, kernel
from greenband.sim.detectors.readings import INSIDE_FLOW
from greenband.sim.detectors.storage import QUEUE_SPACING_M, Feeders

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv

_SURVEY_S = 10
_FRESHNESS = 0.25  # of one survey, in the mean over the last few
_FADING = 0.95  # of a jam's size, from one survey to the next
_FLOW_MEMORY_S = 300.0
_FREE_VEHICLES, _VEHICLES_PER_PRICE, _MOST_VEHICLES, _MOST_PRICE = 10.0, 20.0, 150.0, 4.0
_PASSABLE, _FULL = 0.3, 0.55  # between these shares of a lane, a queue begins to reach the roads before it

_EDGE = np.dtype([("vehicles", "f4"), ("fill", "f4"), ("seen_by", "i4")])
_VISIT = np.dtype([("edge", "i4"), ("reach", "f4"), ("shared", "?")], align=True)


class _Arrays(NamedTuple):
    limits_mps: NDArray[np.float32]  # [lane]
    lengths_m: NDArray[np.float32]  # [lane]
    lane_edges: NDArray[np.int32]  # [lane]
    first_feeder: NDArray[np.int32]  # [edge + 1]
    feeders: NDArray[np.int32]
    forks: NDArray[np.bool_]  # [edge]
    roads: NDArray[np.int32]  # [road] the edges that end at a stop line
    standing: NDArray[np.float32]  # [world, lane] vehicles, each by the share of its speed that it loses
    blocked: NDArray[np.float32]  # [world, road] vehicles that its queue holds up beyond a fork
    edges: NDArray[np.void]  # [edge] scratch
    visits: NDArray[np.void]  # [edge] scratch


class SpillbackBonus:
    def __init__(self, env: "SignalEnv", worth_s: float) -> None:
        """At a price of one, a vehicle that leaves earns `worth_s`."""
        self._env, self._worth_s, self._unsurveyed_s = env, worth_s, _SURVEY_S
        network, zones, feeders = env.scenario.network, env.detectors.zones, Feeders.of(env.scenario.network)
        lane_edges = np.array([lane.edge for lane in network.lanes], np.int32)
        stop_edges = lane_edges[zones.approach_lanes[zones.movements["approach"]]]
        roads, self._movement_roads = np.unique(stop_edges, return_inverse=True)
        self._first_movements = zones.first_movement[zones.first_approach]
        self._prices, self._usual_flow = np.zeros((2, env.worlds, len(zones.movements)), np.float32)
        self._arrays = _Arrays(
            np.array([lane.speed_mps for lane in network.lanes], np.float32),
            np.array([lane.length_m for lane in network.lanes], np.float32),
            lane_edges,
            np.cumsum([0, *map(len, feeders.before)], dtype=np.int32),
            np.array([edge for edges in feeders.before for edge in edges], np.int32),
            np.array(feeders.forks),
            roads,
            np.zeros((env.worlds, len(network.lanes)), np.float32),
            np.zeros((env.worlds, len(roads)), np.float32),
            np.zeros(len(network.edges), _EDGE),
            np.zeros(len(network.edges), _VISIT),
        )

    def reset(self, worlds: NDArray[np.bool_] | slice) -> None:
        self._arrays.standing[worlds] = self._arrays.blocked[worlds] = self._prices[worlds] = 0

    def __call__(self, seconds: int) -> NDArray[np.float32]:
        """[world, agent] for the last `seconds`. Only flow above the usual counts, so keeping a jam is no gain."""
        engine = self._env.engine
        self._unsurveyed_s += seconds
        if self._unsurveyed_s >= _SURVEY_S:
            self._unsurveyed_s = 0
            _survey(self._arrays, engine.vehicles, engine.slots_used, engine.backlog)
            prices = ((self._arrays.blocked - _FREE_VEHICLES) / _VEHICLES_PER_PRICE).clip(0, _MOST_PRICE)
            self._prices = self._worth_s * prices[:, self._movement_roads]
        excess = self._env.detectors.inside[..., INSIDE_FLOW] - self._usual_flow
        self._usual_flow += excess * (seconds / _FLOW_MEMORY_S)
        totals = np.pad((self._prices * excess).cumsum(axis=1), ((0, 0), (1, 0)))
        return seconds * np.diff(totals[:, self._first_movements])


@kernel
def _survey(a: _Arrays, vehicles: NDArray[np.void], slots_used: NDArray[np.int32], backlog: NDArray[np.int32]) -> None:
    for world in range(len(vehicles)):
        standing = a.standing[world]
        for lane in range(len(standing)):
            standing[lane] *= 1 - _FRESHNESS
        for vehicle in vehicles[world, : slots_used[world]]:
            if vehicle["lane"] >= 0:
                standing[vehicle["lane"]] += _FRESHNESS * max(
                    0, 1 - vehicle["speed_mps"] / a.limits_mps[vehicle["lane"]]
                )
        for index, edge in enumerate(a.edges):
            edge["vehicles"], edge["fill"], edge["seen_by"] = backlog[world, index], 0, -1
        for lane in range(len(standing)):
            edge = a.edges[a.lane_edges[lane]]
            edge["vehicles"] += standing[lane]
            edge["fill"] = max(edge["fill"], (standing[lane] + 1.3) * QUEUE_SPACING_M / a.lengths_m[lane])
        for road in range(len(a.roads)):
            a.blocked[world, road] = max(min(_blocked_by(a, road), _MOST_VEHICLES), _FADING * a.blocked[world, road])


@inlined
def _blocked_by(a: _Arrays, road: int) -> float:
    """Follow the queue upstream through full edges, and count its vehicles from the first fork on."""
    start = a.visits[0]
    start["edge"], start["reach"], start["shared"] = a.roads[road], 1, False
    a.edges[a.roads[road]]["seen_by"] = road
    done, found, blocked = 0, 1, 0.0
    while done < found and blocked < _MOST_VEHICLES:
        visit = a.visits[done]
        edge, done = a.edges[visit["edge"]], done + 1
        blocked += visit["shared"] * visit["reach"] * edge["vehicles"]
        reach = visit["reach"] * min(1, (edge["fill"] - _PASSABLE) / (_FULL - _PASSABLE))
        for feeder in a.feeders[a.first_feeder[visit["edge"]] : a.first_feeder[visit["edge"] + 1]]:
            if reach > 0.05 and a.edges[feeder]["seen_by"] != road:
                a.edges[feeder]["seen_by"], later, found = road, a.visits[found], found + 1
                later["edge"], later["reach"], later["shared"] = feeder, reach, visit["shared"] or a.forks[feeder]
    return blocked
