"""Signal control as an RLlib `MultiAgentEnv`, for stock algorithms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from greenband.envs.signals.views import parallel_env


class SignalMultiAgentEnv(MultiAgentEnv):
    """`env_config` holds the arguments of `parallel_env`. Observations are flat, as RLlib's default models expect."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self._view = parallel_env(**config)
        self._space = self._view.env.observation_space
        self.agents, self.possible_agents = list(self._view.possible_agents), list(self._view.possible_agents)
        self.observation_spaces = dict.fromkeys(
            self.agents, spaces.Box(-np.inf, np.inf, (spaces.flatdim(self._space),))
        )
        self.action_spaces = {name: self._view.action_space(name) for name in self._view.possible_agents}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict[Any, Any], dict[Any, Any]]:
        observations, infos = self._view.reset(seed)
        return self._flat(observations), infos

    def step(self, action_dict: Any) -> Any:
        observations, rewards, terminations, truncations, infos = self._view.step(action_dict)
        ends = [{**flags, "__all__": all(flags.values())} for flags in (terminations, truncations)]
        return self._flat(observations), rewards, *ends, infos

    def close(self) -> None:
        self._view.close()

    def _flat(self, observations: dict[str, Any]) -> dict[str, Any]:
        return {name: spaces.flatten(self._space, each) for name, each in observations.items()}
