"""The batched environment: every controlled light is an agent that asks the signal machine for a stage."""

from collections.abc import Iterator
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Observation, Step
from greenband.envs.signals.faults import Faults
from greenband.envs.signals.interlocks import Interlocks
from greenband.envs.signals.own import OwnObservation, OwnReward
from greenband.envs.signals.settings import OBSERVATIONS, REWARDS, SignalSettings
from greenband.plugins import is_reference, load_reference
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

        self.faults, self._interlocks = Faults(self), Interlocks(self)
        observation, reward = settings.observation or "stages", settings.reward or "delay"
        self._observer = self._part(observation, OBSERVATIONS, OwnObservation)
        self._reward = self._part(reward, REWARDS, OwnReward) if rewards else None
        self.action_space: spaces.Space[Any] = spaces.Discrete(self.stage_count)
        mask = spaces.Box(0, 1, (self.stage_count,), np.int8)
        rate = spaces.Box(-np.inf, np.inf, (1,))
        added = {"action_mask": mask, "reward_rate": rate, **self.faults.space}
        self.observation_space = spaces.Dict({**self._observer.space, **added})
        self._observation: Observation = {}
        self._first = np.zeros((worlds, self.agents), np.bool_)
        self._rate = np.zeros((worlds, self.agents, 1), np.float32)  # for critics; zero without `rewards`
        self._nobody, self._no_reward = np.zeros_like(self._first), np.zeros(self._first.shape, np.float32)
        self._ones = np.ones(self.stage_count, np.int16)
        self._delays_s: list[float] = []
        self._queued, self._steps = np.zeros(self.detectors.approaches.shape[:2]), 0  # since `metrics`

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
            episode = next(self.episodes)
            self.engine.reset(world, episode)
            self.faults.reset(world, episode.seed)
            self.machine.reset(world)
            self._observer.reset(world)
            self._first[world], self._rate[world] = True, 0
        return self.observe(0)

    def step(self, actions: NDArray[Any]) -> Step:
        """A request that the mask forbids is not followed."""
        running, seconds = ~self.engine.done, self.settings.decision_s
        lights = self.show(actions)
        if self._reward is None:
            self.engine.advance(lights)
            return self.observe(seconds)
        reward = np.zeros(self._first.shape, np.float32)
        for second in range(seconds):
            counts = ~self.engine.done[:, None]
            self.engine.advance(lights[:, second : second + 1])
            np.add(reward, self._reward(), out=reward, where=counts)
        self._rate += (reward[..., None] / seconds - self._rate) * min(1, seconds / _RATE_MEMORY_S)
        step = self.observe(seconds, reward)
        self._delays_s += [self.engine.outcome(world).delay_s for world in (running & step.done).nonzero()[0].tolist()]
        self._queued += self.detectors.approaches[..., QUEUED]
        self._steps += 1
        return step

    def show(self, actions: NDArray[Any]) -> NDArray[np.uint8]:
        """The first half of a step: the letters, [world, second, signal], until the next decision."""
        requests = self._interlocks.redirect(actions)
        lights = self.machine.advance(requests, self.detectors.stopped, self.settings.decision_s)
        self.shown = np.ascontiguousarray(lights[:, -1])
        self._first = self._nobody.copy()
        return lights

    def observe(self, seconds: int, reward: NDArray[np.float32] | None = None) -> Step:
        """The second half: read the detectors, `seconds` after the last time."""
        self.detectors.read()
        self.faults.spoil_readings()
        mask, done = self._interlocks.narrow(self.machine.action_mask.view(np.int8)), self.engine.done.copy()
        added: Observation = {"action_mask": mask, "reward_rate": self._rate, **self.faults.deliveries()}
        self._observation = {**self._observer(seconds), **added}
        alive = (~done)[:, None].repeat(self.agents, axis=1)
        due = alive & (mask @ self._ones > 1)
        reward = self._no_reward if reward is None else reward
        return Step(self._observation, reward, alive, self._first, due, self._nobody, done)

    def metrics(self) -> dict[str, float]:
        """The mean delay in the episodes that ended, and the mean number of vehicles queued at a light."""
        figures = {"delay_s": fmean(self._delays_s)} if self._delays_s else {}
        if self._steps:
            figures["queue"] = float(self._queued.sum()) / (self._steps * self.worlds * self.agents)
        self._delays_s, self._queued[:], self._steps = [], 0, 0
        return figures

    def close(self) -> None:
        self.engine.close()

    def _part(self, name: str, built_in: dict[str, str], own: type) -> Any:
        return load_reference(built_in[name])(self) if name in built_in else own(name, self)


def check_plugins(settings: SignalSettings) -> None:
    """Raise `UserError` now, rather than in a worker, if the user's own classes cannot be imported."""
    for reference in filter(is_reference, (settings.observation, settings.reward, settings.model)):
        load_reference(str(reference))
