"""The default observation: for each stage, what the detectors see on the lanes that it would serve."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Observation
from greenband.envs.signals.features import JUNCTION_FEATURES, LANE_FEATURES, STAGE_FEATURES
from greenband.jit import inlined, kernel
from greenband.sim.detectors.readings import (
    EXIT_FULL,
    EXIT_QUEUED,
    FRONT_STANDING_S,
    INSIDE_FLOW,
    INSIDE_QUEUED,
    QUEUED,
    STOPPED,
)
from greenband.sim.detectors.storage import QUEUE_SPACING_M, Feeders, storage_m

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv

_YIELDING = 0.7  # what a green that must give way is worth, beside a protected one
_FLOW_MEMORY_S = 600.0
_PRIOR_FLOW = 3 / _FLOW_MEMORY_S  # the usual turning shares count as three vehicles
_OVERDUE_S = 120.0
_QUEUE_MEMORY_S = 120.0
_LONGEST_UNCLEARED_S = 600.0
_WIDTH = len(LANE_FEATURES)
_STALLED, _BLOCKED, _EXIT_QUEUED, _FLOW, _LANES, _UNCLEARED, _LASTING, _FILLED = range(
    LANE_FEATURES.index("stalled"), _WIDTH
)
_CURRENT, _WAITING, _OVERDUE, _INSIDE, _KEPT_QUEUE, _GAINED_QUEUE, _GIVING_WAY, _LOST = range(
    2 * _WIDTH, 2 * _WIDTH + 8
)
_FLOW_MEAN, _WAITED_S, _GREEN_S, _SHARE = range(4)
_UNCLEARED_S, _MEAN_QUEUE = range(2)


class _Arrays(NamedTuple):
    first_approach: NDArray[np.int32]
    first_movement: NDArray[np.int32]
    movements: NDArray[np.void]
    service: NDArray[np.float32]  # [movement, stage] 0 at red, 1 at a protected green
    stage_counts: NDArray[np.int32]  # [agent]
    fill: NDArray[np.float32]  # [approach] the share of its storage that one queued vehicle takes
    approaches: NDArray[np.float32]  # the detectors' readings
    exits: NDArray[np.float32]
    inside: NDArray[np.float32]
    memory: NDArray[np.float32]  # [world, movement, 4]
    queues: NDArray[np.float32]  # [world, approach, 2]
    lane: NDArray[np.float32]  # room for one lane's features
    stages: NDArray[np.float32]  # [world, agent, stage, feature]
    junction: NDArray[np.float32]  # [world, agent, feature]


class StageObservation:
    def __init__(self, env: "SignalEnv") -> None:
        self._env, detectors, zones = env, env.detectors, env.detectors.zones
        shapes = {"stages": (env.stage_count, len(STAGE_FEATURES)), "junction": (len(JUNCTION_FEATURES),)}
        self.space = spaces.Dict({name: spaces.Box(0, np.inf, shape) for name, shape in shapes.items()})
        self._observation = {name: np.zeros((env.worlds, env.agents, *s), np.float32) for name, s in shapes.items()}
        self._arrays = _Arrays(
            zones.first_approach,
            zones.first_movement,
            zones.movements,
            _service_by_signal(env)[zones.movements["signal"]],
            np.array([len(stages) for stages in env.machine.stages], np.int32),
            _fill_per_vehicle(env),
            detectors.approaches,
            detectors.exits,
            detectors.inside,
            np.zeros((env.worlds, len(zones.movements), 4), np.float32),
            np.zeros((env.worlds, len(zones.approach_lanes), 2), np.float32),
            np.zeros(_WIDTH, np.float32),
            **self._observation,
        )

    def reset(self, world: int) -> None:
        self._arrays.memory[world] = self._arrays.queues[world] = 0

    def __call__(self, seconds: int) -> Observation:
        """Observe every world, `seconds` after the last call."""
        for array in self._observation.values():
            array.fill(0)
        _observe(self._arrays, self._env.machine.stage, self._env.machine.elapsed_s, self._env.shown, seconds)
        return self._observation


def _fill_per_vehicle(env: "SignalEnv") -> NDArray[np.float32]:
    network, feeders = env.scenario.network, Feeders.of(env.scenario.network)
    room_m = [storage_m(network, feeders, network.lanes[lane].edge) for lane in env.detectors.zones.approach_lanes]
    return (QUEUE_SPACING_M / np.maximum(room_m, 4 * QUEUE_SPACING_M)).astype(np.float32)


def _service_by_signal(env: "SignalEnv") -> NDArray[np.float32]:
    service = np.zeros((env.scenario.signal_count, env.stage_count), np.float32)
    for light, stages in zip(env.lights, env.machine.stages, strict=True):
        for stage, state in enumerate(stages):
            letters = np.array(list(state))
            green = np.isin(letters, list("GgsOo"))
            gives_way = (letters == "s") | (letters != "G") & (light.yields & green).any(axis=1)
            service[light.signals, stage] = green * np.where(gives_way, _YIELDING, 1)
    return service


@kernel
def _observe(
    a: _Arrays, current: NDArray[np.int32], elapsed_s: NDArray[np.int32], shown: NDArray[np.uint8], seconds: int
) -> None:
    for world in range(len(a.stages)):
        for agent in range(len(a.stage_counts)):
            stages, junction, now = a.stages[world, agent], a.junction[world, agent], current[world, agent]
            stages[now, _CURRENT] = 1
            junction[2 * _WIDTH] = elapsed_s[world, agent] / 10
            for approach in range(a.first_approach[agent], a.first_approach[agent + 1]):
                _describe_lane(a, world, approach, shown[world], seconds)
                for stage in range(a.stage_counts[agent]):
                    _add_lane(a, world, approach, stage, now, stages[stage])
                for feature in range(_WIDTH):
                    junction[_WIDTH + feature] += a.lane[feature]
                for movement in range(a.first_movement[approach], a.first_movement[approach + 1]):
                    junction[2 * _WIDTH + 1] += a.inside[world, movement, INSIDE_QUEUED]
            for feature in range(_WIDTH):
                junction[feature] = stages[now, feature]
                junction[_WIDTH + feature] = max(junction[_WIDTH + feature] - stages[now, feature], 0)


@inlined
def _describe_lane(a: _Arrays, world: int, approach: int, shown: NDArray[np.uint8], seconds: int) -> None:
    """Bring the memory of the lane's movements up to date, and fill `a.lane`."""
    reading, lane = a.approaches[world, approach], a.lane
    first, last = a.first_movement[approach], a.first_movement[approach + 1]
    flow = green_s = total = np.float32(0)
    for movement in range(first, last):
        memory = a.memory[world, movement]
        red = shown[a.movements[movement]["signal"]] == ord("r")
        memory[_FLOW_MEAN] += (a.inside[world, movement, INSIDE_FLOW] - memory[_FLOW_MEAN]) * (seconds / _FLOW_MEMORY_S)
        memory[_WAITED_S] = memory[_WAITED_S] + seconds if red and reading[STOPPED] > 0 else 0
        memory[_GREEN_S] = 0 if red else memory[_GREEN_S] + seconds
        memory[_SHARE] = memory[_FLOW_MEAN] + _PRIOR_FLOW * a.movements[movement]["share"]
        flow, green_s, total = flow + memory[_FLOW_MEAN], max(green_s, memory[_GREEN_S]), total + memory[_SHARE]
    full = beyond = np.float32(0)
    for movement in range(first, last):
        a.memory[world, movement, _SHARE] /= total
        share, exit_ = a.memory[world, movement, _SHARE], a.exits[world, a.movements[movement]["exit"]]
        full, beyond = full + share * exit_[EXIT_FULL], beyond + share * exit_[EXIT_QUEUED]
    for feature in range(_STALLED):
        lane[feature] = reading[feature]
    lane[_STALLED] = reading[QUEUED] * min(min(reading[FRONT_STANDING_S], green_s) / 4, 1)
    lane[_BLOCKED] = full * (reading[QUEUED] + reading[2] + reading[3] + reading[4])
    lane[_EXIT_QUEUED], lane[_FLOW], lane[_LANES] = beyond, 10 * flow, 0.5
    # A queue that never clears may reach far beyond the detectors.
    queue = a.queues[world, approach]
    queue[_UNCLEARED_S] = min(queue[_UNCLEARED_S] + seconds, _LONGEST_UNCLEARED_S) if reading[QUEUED] >= 1 else 0
    queue[_MEAN_QUEUE] += (reading[QUEUED] - queue[_MEAN_QUEUE]) * (seconds / _QUEUE_MEMORY_S)
    lane[_UNCLEARED], lane[_LASTING] = queue[_UNCLEARED_S] / _QUEUE_MEMORY_S, queue[_MEAN_QUEUE] / 2
    lane[_FILLED] = 4 * min(reading[QUEUED] * a.fill[approach], 1)


@inlined
def _add_lane(a: _Arrays, world: int, approach: int, stage: int, now: int, row: NDArray[np.float32]) -> None:
    """A lane counts for a stage by the chance that three vehicles in a row may go: one that may not blocks it."""
    kept = served = lost = giving_way = open_ = open_now = np.float32(0)
    for movement in range(a.first_movement[approach], a.first_movement[approach + 1]):
        share, service, before = a.memory[world, movement, _SHARE], a.service[movement, stage], a.service[movement, now]
        open_now += share if before > 0 else np.float32(0)
        if service == 0:
            lost += share * before
            continue
        open_, served, kept = open_ + share, served + share * service, kept + share * min(service, before)
        if service < 1:
            giving_way += share
        else:
            row[_INSIDE] += a.inside[world, movement, INSIDE_QUEUED]
        if before == 0:
            waited_s = a.memory[world, movement, _WAITED_S]
            row[_WAITING] = max(row[_WAITING], min(waited_s, _OVERDUE_S) / 30)
            row[_OVERDUE] = max(row[_OVERDUE], (waited_s - _OVERDUE_S) / 30)
    row[_LOST] += lost
    if open_ > 0:
        kept *= min(open_, open_now) ** 2
        gained = max(served * open_**2 - kept, np.float32(0))
        for feature in range(_WIDTH):
            row[feature] += kept * a.lane[feature]
            row[_WIDTH + feature] += gained * a.lane[feature]
        row[_KEPT_QUEUE] = max(row[_KEPT_QUEUE], kept * a.lane[QUEUED])
        row[_GAINED_QUEUE] = max(row[_GAINED_QUEUE], gained * a.lane[QUEUED])
        row[_GIVING_WAY] += giving_way * (a.lane[QUEUED] + a.lane[2] + a.lane[3] + a.lane[4])
