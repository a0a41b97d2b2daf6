"""Keeps the turns at the two ends of a very short road from locking each other, as at a diamond interchange.

The back of each direction's queue sticks out into the path of the other direction's turn. Once both do, no stage can
free either. That is too rare to be learned from, so it is a rule.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.network import Connection, Network
from greenband.sim.detectors.readings import INSIDE_QUEUED, QUEUED, THIRDS

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv

_SHORT_M = 20.0  # room for two cars, which is as many as still enter once a green is ended
_ONE_VEHICLE = 0.9  # a count may be shared between lanes, or noisy
_QUEUED, _PRESENT = slice(QUEUED, QUEUED + 1), slice(THIRDS, THIRDS + 3)


@dataclass
class _End:
    """A light at one end of such a road, with the turn off that road."""

    agent: int = 0
    approaches: set[int] = field(default_factory=set)
    movements: set[int] = field(default_factory=set)
    feeds: set[int] = field(default_factory=set)  # the signals that cross the turn, into the road's other direction


class Interlocks:
    def __init__(self, env: "SignalEnv") -> None:
        self._detectors = env.detectors
        ends = _find_ends(env) if env.settings.timing == "safe" else {}
        self._ends = [
            (end, ends[roads[::-1]], _clearing(env, end)) for roads, end in ends.items() if roads[::-1] in ends
        ]
        self._narrowed: list[tuple[int, NDArray[np.bool_], NDArray[np.int8]]] = []

    def narrow(self, mask: NDArray[np.int8]) -> NDArray[np.int8]:
        """A light must clear its turn while a vehicle stands there and another is bound for the opposite turn."""
        mask, self._narrowed = mask.copy() if self._ends else mask, []
        for end, other, clearing in self._ends:
            allowed = mask[:, end.agent] & clearing
            worlds = self._sees_one(end, _QUEUED) & self._sees_one(other, _PRESENT) & allowed.any(axis=1)
            mask[worlds, end.agent] = allowed[worlds]
            self._narrowed.append((end.agent, worlds, allowed))
        return mask

    def redirect(self, requests: NDArray[Any]) -> NDArray[Any]:
        """Replace the requests that the last mask forbade for this reason."""
        for agent, worlds, allowed in self._narrowed:
            requests = np.array(requests)
            asked = np.arange(allowed.shape[1]) == requests[:, agent, None]
            refused = worlds & ~(allowed & asked).any(axis=1)
            requests[refused, agent] = allowed[refused].argmax(axis=1)
        return requests

    def _sees_one(self, end: _End, readings: slice) -> NDArray[np.bool_]:
        before = self._detectors.approaches[:, list(end.approaches), readings].sum(axis=(1, 2))
        return before + self._detectors.inside[:, list(end.movements), INSIDE_QUEUED].sum(axis=1) >= _ONE_VEHICLE


def _find_ends(env: "SignalEnv") -> dict[tuple[int, int], _End]:
    """By the short edge that a turn leaves, and the short edge whose entry it crosses."""
    network, zones = env.scenario.network, env.detectors.zones
    ends: dict[tuple[int, int], _End] = defaultdict(_End)
    agents = np.searchsorted(zones.first_approach, zones.movements["approach"], side="right") - 1
    for movement, (approach, exit_, *_) in enumerate(zones.movements.tolist()):
        lane, light = network.lanes[zones.approach_lanes[approach]], env.lights[agents[movement]]
        for foe in _crossing_feeds(network, zones.approach_lanes[approach], zones.exit_lanes[exit_]):
            if foe.light == light.id:
                end = ends[lane.edge, network.lanes[foe.to_lane].edge]
                end.agent = agents[movement]
                end.approaches.add(approach)
                end.movements.add(movement)
                end.feeds.add(foe.signal)
    return dict(ends)


def _crossing_feeds(network: Network, from_lane: int, to_lane: int) -> Iterator[Connection]:
    """For a turn off a short road: the connections that cross it on their way into another."""
    for turn in (network.connections[index] for index in network.outgoing[from_lane]):
        if turn.to_lane == to_lane and turn.direction in "lLrR" and network.lanes[from_lane].length_m < _SHORT_M:
            for foe in (network.connections[index] for index in turn.foes):
                entered = network.lanes[foe.to_lane]
                if entered.length_m < _SHORT_M and entered.edge != network.lanes[to_lane].edge:
                    yield foe


def _clearing(env: "SignalEnv", end: _End) -> NDArray[np.int8]:
    """[stage] It serves the turn, and sends nobody across it."""
    turns = env.detectors.zones.movements["signal"][list(end.movements)] - env.lights[end.agent].signals.start
    clearing = np.zeros(env.stage_count, np.int8)
    for stage, state in enumerate(env.machine.stages[end.agent]):
        clearing[stage] = any(state[signal] in "Gg" for signal in turns) and all(
            state[signal] not in "Gg" for signal in end.feeds
        )
    return clearing
