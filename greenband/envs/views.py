"""One world of a batched environment, as PettingZoo and Gymnasium see it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from greenband.envs.batch import BatchEnv, Observation, Step


class Viewable(BatchEnv, Protocol):
    def state(self) -> NDArray[np.float32]:
        """[world, value] the global state."""


class ParallelView(ParallelEnv):
    """Every agent acts at every step; `due` in its info says whether that action will count."""

    metadata = {"name": "greenband", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(self, env: Viewable, names: Sequence[str], reseed: Callable[[int], None]) -> None:
        self.env, self.possible_agents, self._reseed = env, list(names), reseed
        self.agents: list[str] = []
        self.observation_spaces = {name: deepcopy(env.observation_space) for name in names}
        self.action_spaces = {name: deepcopy(env.action_space) for name in names}
        size = env.agents * spaces.flatdim(env.observation_space)
        self.state_space = spaces.Box(-np.inf, np.inf, (size,))

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Observation], dict[str, Any]]:
        if seed is not None:
            self._reseed(seed)
        self.agents = list(self.possible_agents)
        return self._by_agent(self.env.reset())

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        step = self.env.step(np.array([[actions[name] for name in self.agents]]))
        observations, infos = self._by_agent(step)
        rewards = dict(zip(self.agents, step.reward[0].tolist(), strict=True))
        terminations = dict(zip(self.agents, step.terminated[0].tolist(), strict=True))
        truncations = {name: bool(step.done[0]) and not over for name, over in terminations.items()}
        self.agents = [] if step.done[0] else self.agents
        return observations, rewards, terminations, truncations, infos

    def state(self) -> NDArray[np.float32]:
        return self.env.state()[0]

    def close(self) -> None:
        self.env.close()

    def _by_agent(self, step: Step) -> tuple[dict[str, Observation], dict[str, Any]]:
        observations: dict[str, Observation] = {name: {} for name in self.agents}
        for key, rows in _first_world(step).items():
            for seen, row in zip(observations.values(), rows, strict=True):
                seen[key] = row
        return observations, {name: {"due": due} for name, due in zip(self.agents, step.due[0].tolist(), strict=True)}


class CentralView(gymnasium.Env[Observation, Any]):
    """One controller for all the agents: observations are stacked, an action has one entry each, rewards are summed."""

    def __init__(self, env: BatchEnv, reseed: Callable[[int], None]) -> None:
        self.env, self._reseed = env, reseed
        self.observation_space = gymnasium.vector.utils.batch_space(env.observation_space, env.agents)
        self.action_space = gymnasium.vector.utils.batch_space(env.action_space, env.agents)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._reseed(seed)
        return _first_world(self.env.reset()), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        step = self.env.step(np.asarray(action)[None])
        terminated = bool(step.terminated.all())
        return _first_world(step), float(step.reward.sum()), terminated, bool(step.done[0]) and not terminated, {}

    def close(self) -> None:
        self.env.close()


def _first_world(step: Step) -> Observation:
    return {key: array[0].copy() for key, array in step.observation.items()}
