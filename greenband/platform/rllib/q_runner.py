"""The runner and the RLModule of Q-learning, where every agent's every step is kept, since it may be remembered."""

from typing import Any

import numpy as np
import torch
from ray.rllib.core.rl_module.torch import TorchRLModule

from greenband.platform.rllib.replay import Arrays
from greenband.platform.rllib.runner import ColumnarRunner


class QModule(TorchRLModule):
    """`model_config["make_model"]()` builds a `QNetwork`."""

    model_config: dict[str, Any]

    def setup(self) -> None:
        self.model = self.model_config["make_model"]()

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        return {"values": self.model.unroll(batch)}


class QRunner(ColumnarRunner):
    def __init__(self, *, config: Any, **kwargs: Any) -> None:
        super().__init__(config=config, **kwargs)
        self._memory = self.module.model.initial_memory(self.env.worlds)
        self._random = np.random.default_rng([config.seed or 0, self.worker_index or 0, 1])

    @torch.inference_mode()
    def sample(self, exploration: float = 0.0, **kwargs: Any) -> Arrays:  # type: ignore[override]
        """Take `rollout_steps` steps, as [time, world, agent, ...]. A share of the choices is made at random."""
        model, step, kept = self.module.model, self._step or self.env.reset(), []
        for _ in range(self.config.rollout_steps):
            observation = {name: torch.from_numpy(array) for name, array in step.observation.items()}
            values, self._memory = model(observation, torch.from_numpy(step.first), self._memory)
            actions = values.numpy().argmax(-1)
            exploring = step.due & (self._random.random(actions.shape) < exploration)
            allowed = step.observation["action_mask"][exploring]
            actions[exploring] = ((1 + self._random.random(allowed.shape)) * allowed).argmax(-1)
            before = {name: tensor.numpy().copy() for name, tensor in model.pack(observation).items()}
            before |= {"actions": actions, "due": step.due.copy(), "first": step.first.any(axis=1)}
            step = self.env.step(actions)
            kept.append(before | {"rewards": step.reward.copy(), "terminated": step.terminated.copy()})
            if step.done.any():
                step = self.env.reset(step.done.copy())
        self._step = step
        return {name: np.stack([each[name] for each in kept]) for name in kept[0]}
