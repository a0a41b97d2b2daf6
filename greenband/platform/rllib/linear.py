"""The interpretable controller's five ways to learn, all of them settings of DQN."""

import math
from contextlib import closing
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from greenband.platform.rllib.dqn import ColumnarDQNConfig, choices, outcomes
from greenband.platform.rllib.emarlin import bare_env, replay_config
from greenband.platform.rllib.learner import LeanLearner
from greenband.policies.signals.q.controller import build_network, describe
from greenband.policies.signals.q.plain import informed_weights, label_weights

_NEURONS = 32
_RIDGE = 1e-3  # towards the current weights, which those that the data say nothing about then keep


def configure(job: Any) -> ColumnarDQNConfig:
    """Each update, and each iteration, is one epoch."""
    settings, method = job.settings, job.settings.method
    with closing(bare_env(job)) as env:
        description = describe(env, {"neurons": _NEURONS if method == "network" else 0}) | {
            "labels": label_weights(env)
        }
        start = None if method in ("network", "sgd") else informed_weights(env)
    side_by_side = settings.worlds * env.agents * max(settings.runners, 1)
    rollout_steps = max(2, math.ceil(settings.steps / settings.epochs / side_by_side))
    config = replay_config(job, description, settings.worlds, rollout_steps)
    config.rl_module(model_config={"make_model": partial(build_network, description, start)})
    config.update_from_dict({"lr": 0.0} if method == "informed" else {})
    return config.learners(learner_class=LeastSquaresLearner) if method == "least-squares" else config


class LeastSquaresLearner(LeanLearner):
    """One round of least-squares policy iteration for each light, in each update.

    The minibatches only add to a system of equations, whose solution is the values of the present policy.
    """

    def before_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        self._matrix, self._vector, self._rows = torch.zeros(()), torch.zeros(()), 0

    def compute_loss_for_module(self, *, module_id: str, config: Any, batch: Any, fwd_out: Any) -> Tensor:
        values = fwd_out["values"].detach()
        best, taken = choices(values, batch)
        rewards, discounts, known = outcomes(batch, config)

        def features(actions: Tensor) -> Tensor:
            return (batch["seen"][..., None] * one_hot(actions, values.shape[-1])[..., None, :]).flatten(-2)

        now = features(taken) * known[..., None]
        change = now - discounts[..., None] * features(best).roll(-1, dims=1)
        self._matrix = self._matrix + torch.einsum("rtai,rtaj->aij", now, change).double()
        self._vector = self._vector + torch.einsum("rtai,rta->ai", now, rewards).double()
        self._rows += known[..., 0].numel()
        self._figures = module_id, {"value": values.mean()}
        return torch.zeros(())

    def after_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        weights = self.model(self._figures[0]).output.weight.data
        ridge = _RIDGE * self._rows
        matrix = self._matrix + ridge * torch.eye(self._matrix.shape[-1], device=weights.device)
        weights.copy_(torch.linalg.solve(matrix, self._vector + ridge * weights.flatten(1)).view_as(weights))
        super().after_gradient_based_update(timesteps=timesteps)
