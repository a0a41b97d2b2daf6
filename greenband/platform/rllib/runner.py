"""An EnvRunner that steps a batched environment and returns arrays, with no Python work per agent."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
import tree
from ray.rllib.core import COMPONENT_RL_MODULE, DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.env import INPUT_ENV_SPACES
from ray.rllib.env.env_runner import EnvRunner
from ray.rllib.utils.checkpoints import Checkpointable

from greenband.envs.batch import Step
from greenband.platform.rllib.rollout import Rollout


class ColumnarRunner(EnvRunner, Checkpointable):
    config: Any
    env: Any  # a BatchEnv

    def __init__(self, *, config: Any, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        torch.set_num_threads(config.torch_threads)
        self.env = config.make_env([config.seed or 0, self.worker_index or 0])
        self.module = config.get_multi_rl_module_spec(spaces=self.get_spaces()).build()[DEFAULT_MODULE_ID]
        self.module.eval()
        self.agent_steps = 0  # in the last sample
        self._step: Step | None = None
        self._rollout: Rollout | None = None

    def sample(self, **kwargs: Any) -> Rollout:
        """Take `rollout_steps` steps, restarting worlds as they end; without it, play one episode in every world."""
        steps, space = self.config.rollout_steps, self.env.action_space
        step = self._step if steps and self._step else self.env.reset()
        rows = []
        columns: dict[str, list[Any]] = defaultdict(list)
        while len(columns["due"]) < steps if steps else not step.done.all():
            columns["due"].append(step.due.copy())
            columns["first"].append(step.first.copy())
            actions = np.zeros(step.due.shape + (space.shape or ()), space.dtype)
            if "action_mask" in step.observation:  # a forbidden request would be granted once it became allowed
                actions[:] = step.observation["action_mask"].argmax(axis=-1)
            if step.due.any():
                rows.append(self._decide(step))
                actions[step.due] = rows[-1][Columns.ACTIONS]
            step = self.env.step(actions)
            columns["reward"].append(step.reward.copy())
            columns["terminated"].append(step.terminated.copy())
            if steps and step.done.any():
                step = self.env.reset(step.done.copy())
        self._step = step
        joined = tree.map_structure(lambda *parts: np.concatenate(parts), *rows) if rows else {}
        rollout = Rollout(joined, **{name: np.stack(column) for name, column in columns.items()})
        self.agent_steps = rollout.due.size
        self._rollout = rollout.after(self._rollout) if steps and self._rollout else rollout
        return self._rollout

    def _decide(self, step: Step) -> dict[str, Any]:
        observation = step.due_rows()
        with torch.inference_mode():
            tensors = {name: torch.from_numpy(array) for name, array in observation.items()}
            # The public method would walk the whole module twice a call, to set the mode that it is already in.
            output = self.module._forward_exploration({Columns.OBS: tensors})
        return {Columns.OBS: observation, **{name: tensor.numpy() for name, tensor in output.items()}}

    def get_metrics(self) -> dict[str, float]:
        return self.env.metrics()

    def get_spaces(self) -> dict[str, Any]:
        return dict.fromkeys((INPUT_ENV_SPACES, DEFAULT_MODULE_ID), (self.env.observation_space, self.env.action_space))

    def get_state(self, components: Any = None, *, not_components: Any = None, **kwargs: Any) -> dict[str, Any]:
        return {}  # weights come with every request for a sample, and worlds start afresh

    def set_state(self, state: dict[str, Any]) -> None:
        if isinstance(weights := state.get(COMPONENT_RL_MODULE), dict):
            self.module.set_state(weights[DEFAULT_MODULE_ID])

    def get_ctor_args_and_kwargs(self) -> tuple[tuple[()], dict[str, Any]]:
        return (), {"config": self.config}

    def assert_healthy(self) -> None:
        assert self.env is not None

    def stop(self) -> None:
        self.env.close()
