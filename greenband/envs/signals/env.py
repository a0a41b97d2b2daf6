"""The batched environment: every controlled light is an agent that asks the signal machine for a stage."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Observation, Step
from greenband.envs.signals.observation import StageObservation
from greenband.envs.signals.reward import DelayReward
from greenband.envs.signals.settings import SignalSettings
from greenband.plugins import load_reference
from greenband.scenarios.scenario import Scenario
from greenband.sim.detectors.catchments import find_neighbours
from greenband.sim.detectors.readings import QUEUED, Detectors
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine
from greenband.sim.metrics import MeteredEngine
from greenband.sim.signals.machine import SignalMachine

_RATE_MEMORY_S = 3


class SignalEnv:
    """See `BatchEnv`. Each reset of a world takes the next of `episodes`. Without `rewards` they are all zero."""

    def __init__(
        self,
        scenario: Scenario,
        settings: SignalSettings,
        episodes: Iterator[Episode],
        engine: str = "fast",
        worlds: int = 1,
        cpus: int = 1,
        rewards: bool = True,
    ) -> None:
        self.scenario, self.settings, self.episodes, self.worlds = scenario, settings, episodes, worlds
        self.lights = scenario.select_lights(settings.signals)
        self.machine = SignalMachine(scenario.network, self.lights, settings.timing, worlds)
        self.agents, self.stage_count = len(self.lights), self.machine.action_mask.shape[-1]
        self.engine = open_engine(engine, scenario, worlds, self.lights, cpus)
        if settings.metrics:
            self.engine = MeteredEngine(self.engine, self.lights)
        self.detectors = Detectors(self.engine, self.lights, settings.detection_m)
        self.shown = np.zeros((worlds, scenario.signal_count), np.uint8)  # SUMO's letters in the last second

        self._observer = (load_reference(settings.observation) if settings.observation else StageObservation)(self)
        self._reward = (load_reference(settings.reward) if settings.reward else DelayReward)(self) if rewards else None
        self.action_space: spaces.Space[Any] = spaces.Discrete(self.stage_count)
        mask = spaces.Box(0, 1, (self.stage_count,), np.int8)
        rate = spaces.Box(-np.inf, np.inf, (1,))
        self.observation_space = spaces.Dict({**self._observer.space, "action_mask": mask, "reward_rate": rate})
        self._observation: Observation = {}
        self._first = np.zeros((worlds, self.agents), np.bool_)
        self._rate = np.zeros((worlds, self.agents, 1), np.float32)  # for critics; zero without `rewards`
        self._delays_s: list[float] = []
        self._queues: list[float] = []

    @cached_property
    def neighbours(self) -> NDArray[np.int32]:
        """[agent, k] the neighbour graph, padded with -1."""
        return find_neighbours(self.scenario.network, self.lights)

    def state(self) -> NDArray[np.float32]:
        """[world, value] the global state: all that the agents observe, one after the other."""
        parts = [self._observation[name].reshape(self.worlds, self.agents, -1) for name in self.observation_space]
        return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(self.worlds, -1)

    def reset(self, worlds: NDArray[np.bool_] | None = None) -> Step:
        for world in range(self.worlds) if worlds is None else np.flatnonzero(worlds).tolist():
            self.engine.reset(world, next(self.episodes))
            self.machine.reset(world)
            self._observer.reset(world)
            self._first[world], self._rate[world] = True, 0
        return self._observe(np.zeros(self._first.shape, np.float32), 0)

    def step(self, actions: NDArray[Any]) -> Step:
        """A request that the mask forbids is not followed."""
        running, seconds = ~self.engine.done, self.settings.decision_s
        lights = self.machine.advance(actions, self.detectors.stopped, seconds)
        self.shown = np.ascontiguousarray(lights[:, -1])
        self._first = np.zeros_like(self._first)
        reward = np.zeros(self._first.shape, np.float32)
        if self._reward is None:
            self.engine.advance(lights)
            return self._observe(reward, seconds)
        for second in range(seconds):
            counts = ~self.engine.done[:, None]
            self.engine.advance(np.ascontiguousarray(lights[:, second : second + 1]))
            reward += self._reward() * counts
        self._rate += (reward[..., None] / seconds - self._rate) * min(1, seconds / _RATE_MEMORY_S)
        step = self._observe(reward, seconds)
        self._delays_s += [self.engine.outcome(world).delay_s for world in np.flatnonzero(running & step.done).tolist()]
        self._queues.append(self.detectors.approaches[..., QUEUED].sum() / reward.size)
        return step

    def metrics(self) -> dict[str, float]:
        """The mean delay in the episodes that ended, and the mean number of vehicles queued at a light."""
        figures = {"delay_s": self._delays_s, "queue": self._queues}
        self._delays_s, self._queues = [], []
        return {name: float(np.mean(values)) for name, values in figures.items() if values}

    def close(self) -> None:
        self.engine.close()

    def _observe(self, reward: NDArray[np.float32], seconds: int) -> Step:
        self.detectors.read()
        mask, done = self.machine.action_mask.view(np.int8), self.engine.done.copy()
        self._observation = {**self._observer(seconds), "action_mask": mask, "reward_rate": self._rate}
        alive = np.repeat(~done[:, None], self.agents, axis=1)
        due = alive & (mask @ np.ones(self.stage_count, np.int16) > 1)
        return Step(self._observation, reward, alive, self._first, due, np.zeros_like(alive), done)


def check_plugins(settings: SignalSettings) -> None:
    """Raise `UserError` now, rather than in a worker, if the user's own classes cannot be imported."""
    for reference in filter(None, (settings.observation, settings.reward, settings.model)):
        load_reference(reference)
