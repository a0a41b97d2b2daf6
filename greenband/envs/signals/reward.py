"""The default reward: minus the time that vehicles lose on their way to the light, or waiting to set out for it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from greenband.jit import kernel
from greenband.sim.detectors.catchments import nearest_lights
from greenband.sim.detectors.readings import EXIT_FULL, QUEUED

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv


class DelayReward:
    """Unlike the observation, this sees the whole network, so a queue that outgrows the detectors is still charged."""

    def __init__(self, env: "SignalEnv") -> None:
        network = env.scenario.network
        self._engine, self._agents = env.engine, env.agents
        self._limits_mps = np.array([lane.speed_mps for lane in network.lanes], np.float32)
        self._lane_agents = nearest_lights(network, env.lights)
        entries = [
            (index, agent)
            for index in sorted({route.edges[0] for route in env.scenario.demand.routes})
            if (agent := self._lane_agents[network.edges[index].lanes].max()) >= 0
        ]
        self._entries = np.array(entries, np.int32).reshape(-1, 2)
        self._detectors, zones = env.detectors, env.detectors.zones
        senders = np.searchsorted(zones.first_approach, zones.movements["approach"], side="right") - 1
        receivers = self._lane_agents[zones.exit_lanes[zones.movements["exit"]]]
        onward = (receivers >= 0) & (receivers != senders)
        self._feeders = zones.movements[onward], receivers[onward]

    def __call__(self) -> NDArray[np.float32]:
        """[world, agent] for the second just simulated, in vehicle-seconds."""
        engine, reward = self._engine, np.zeros((self._engine.worlds, self._agents), np.float32)
        layout = self._lane_agents, self._limits_mps, self._entries
        _charge(engine.vehicles, engine.slots_used, engine.backlog, *layout, reward)
        _charge_spillback(*self._feeders, self._detectors.approaches, self._detectors.exits, reward)
        return reward


@kernel
def _charge(
    vehicles: NDArray[np.void],
    slots_used: NDArray[np.int32],
    backlog: NDArray[np.int32],
    lane_agents: NDArray[np.int32],
    limits_mps: NDArray[np.float32],
    entries: NDArray[np.int32],
    reward: NDArray[np.float32],
) -> None:
    for world in range(len(vehicles)):
        for slot in range(slots_used[world]):
            lane = vehicles[world, slot]["lane"]
            if lane >= 0 and lane_agents[lane] >= 0:
                reward[world, lane_agents[lane]] -= max(0.0, 1 - vehicles[world, slot]["speed_mps"] / limits_mps[lane])
        for entry in range(len(entries)):
            reward[world, entries[entry, 1]] -= backlog[world, entries[entry, 0]]


@kernel
def _charge_spillback(
    movements: NDArray[np.void],
    receivers: NDArray[np.int32],
    approaches: NDArray[np.float32],
    exits: NDArray[np.float32],
    reward: NDArray[np.float32],
) -> None:
    """A light also pays for those that its queue holds up one light back, or starving a short road would be cheap."""
    for world in range(len(reward)):
        for index, movement in enumerate(movements):
            held = exits[world, movement["exit"], EXIT_FULL] * approaches[world, movement["approach"], QUEUED]
            reward[world, receivers[index]] -= movement["share"] * held
