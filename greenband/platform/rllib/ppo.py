"""PPO on the columnar path."""

import math
from typing import Any

import numpy as np
import torch
import tree
from ray.rllib.core.columns import Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from torch import Tensor

from greenband.platform.rllib.algorithm import ColumnarAlgorithm, ColumnarConfig
from greenband.platform.rllib.learner import LeanLearner
from greenband.platform.rllib.module import FORBIDDEN, gaussian_log_density
from greenband.platform.rllib.rollout import Rollout
from greenband.platform.rllib.runner import ColumnarRunner

_WEIGHTS = "weights"


class ColumnarPPOConfig(ColumnarConfig):
    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class or ColumnarPPO)
        self.lambda_ = 0.9
        self.clip_param = 0.2
        self.entropy_coeff = 0.01  # over `total_updates`, these two and the learning rate fall to nearly nothing
        self.barrier_coeff = 0.0
        self.vf_loss_coeff = 1.0
        self.reward_scale = 1.0
        self.grad_clip: Any = 1.0

    def get_default_learner_class(self) -> type[TorchLearner]:
        return PPOLearner


def ppo_options(settings: Any) -> dict[str, Any]:
    """The settings that signals and eco-driving share, under RLlib's names."""
    return {
        "lr": settings.lr,
        "num_epochs": settings.epochs,
        "minibatch_size": settings.minibatch,
        "gamma": math.exp(-settings.decision_s / settings.horizon_s),
        "lambda_": math.exp(-settings.decision_s / settings.trace_s),
        "clip_param": settings.clip,
        "entropy_coeff": settings.entropy,
    }


class ColumnarPPO(ColumnarAlgorithm):
    @classmethod
    def get_default_config(cls) -> ColumnarPPOConfig:
        return ColumnarPPOConfig()

    @staticmethod
    def training_rows(runner: ColumnarRunner, rollout: Rollout) -> dict[str, Any]:
        config, values = runner.config, rollout.rows[Columns.VF_PREDS]
        advantages, known = rollout.advantages(values / config.reward_scale, config.gamma, config.lambda_)
        if known.sum() < 2:
            return {}
        advantages *= config.reward_scale
        # Noise grows with the value at stake. Unweighted, one jammed junction would drown all the others.
        weights = 1 / np.sqrt(0.25 + np.abs(values).clip(max=10))
        weighted = advantages * weights
        standard = (weighted - weighted[known].mean()) / (weighted[known].std() + 1e-8)
        extra = {Columns.ADVANTAGES: standard, Columns.VALUE_TARGETS: values + advantages, _WEIGHTS: weights}
        order = np.flatnonzero(known)[torch.randperm(int(known.sum())).numpy()]  # RLlib's first epoch is not shuffled
        return tree.map_structure(lambda column: column.take(order, axis=0), rollout.rows | extra)


class PPOLearner(LeanLearner):
    """For a choice among actions."""

    def compute_loss_for_module(self, *, module_id: str, config: Any, batch: Any, fwd_out: Any) -> torch.Tensor:
        taken, entropy, barrier = self._judge(fwd_out[Columns.ACTION_DIST_INPUTS], batch[Columns.ACTIONS])
        ratio, advantages = (taken - batch[Columns.ACTION_LOGP]).exp(), batch[Columns.ADVANTAGES]
        clipped = ratio.clamp(1 - config.clip_param, 1 + config.clip_param)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        bonus = self._remaining * (config.entropy_coeff * entropy - config.barrier_coeff * barrier)

        errors = fwd_out[Columns.VF_PREDS] - batch[Columns.VALUE_TARGETS]
        vf_loss = torch.nn.functional.huber_loss(errors * batch[_WEIGHTS], torch.zeros_like(errors))

        self._figures = module_id, {"policy_loss": policy_loss, "vf_loss": vf_loss, "entropy": entropy}
        return policy_loss + config.vf_loss_coeff * vf_loss - bonus

    def _judge(self, inputs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor | float]:
        """The log probability of each action taken, the mean entropy, and the penalty for giving up on an action."""
        log_odds = inputs.log_softmax(-1)
        taken = log_odds.gather(-1, actions[:, None].long())[:, 0]
        entropy = -(log_odds.exp() * log_odds).sum(-1).mean()
        # Entropy's pull fades as an action becomes rare, so a seldom useful one is lost for good. This pull does not.
        return taken, entropy, -log_odds.masked_fill(log_odds < FORBIDDEN / 2, 0).sum(-1).mean()


class GaussianPPOLearner(PPOLearner):
    """For continuous actions."""

    def _judge(self, inputs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor | float]:
        means, log_deviations = inputs
        noise = (actions - means) * (-log_deviations).exp()
        return gaussian_log_density(noise, log_deviations), log_deviations.sum(), 0.0
