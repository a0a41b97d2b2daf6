"""PPO on the columnar path."""

from typing import Any

import numpy as np
import torch
import tree
from ray.rllib.core.columns import Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.utils.metrics import NUM_ENV_STEPS_SAMPLED_LIFETIME

from greenband.platform.rllib.algorithm import ColumnarAlgorithm, ColumnarConfig
from greenband.platform.rllib.module import FORBIDDEN
from greenband.platform.rllib.rollout import Rollout
from greenband.platform.rllib.runner import ColumnarRunner

_WEIGHTS = "weights"


class ColumnarPPOConfig(ColumnarConfig):
    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class or ColumnarPPO)
        self.lambda_ = 0.9
        self.clip_param = 0.2
        self.entropy_coeff = 0.01
        self.barrier_coeff = 0.0
        self.total_updates = 100  # over these, the learning rate and the entropy bonus fall to nearly nothing
        self.vf_loss_coeff = 1.0
        self.reward_scale = 1.0
        self.grad_clip: Any = 1.0

    def get_default_learner_class(self) -> type[TorchLearner]:
        return PPOLearner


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


class PPOLearner(TorchLearner):
    config: Any

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        parameters = self.get_parameters(self.module[module_id])
        optimizer = torch.optim.Adam(parameters, fused=True)  # a quarter of the overhead, which small models feel
        self.register_optimizer(
            module_id=module_id, optimizer=optimizer, params=parameters, lr_or_lr_schedule=config.lr
        )

    def before_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        self._remaining = max(1 - (timesteps[NUM_ENV_STEPS_SAMPLED_LIFETIME] - 1) / self.config.total_updates, 0.02)
        self._set_optimizer_lr(self.get_optimizer(), self.config.lr * self._remaining)

    def compute_loss_for_module(self, *, module_id: str, config: Any, batch: Any, fwd_out: Any) -> torch.Tensor:
        log_odds = fwd_out[Columns.ACTION_DIST_INPUTS].log_softmax(-1)
        log_ratio = log_odds.gather(-1, batch[Columns.ACTIONS][:, None].long())[:, 0] - batch[Columns.ACTION_LOGP]
        ratio, advantages = log_ratio.exp(), batch[Columns.ADVANTAGES]
        clipped = ratio.clamp(1 - config.clip_param, 1 + config.clip_param)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        entropy = -(log_odds.exp() * log_odds).sum(-1).mean()
        # Entropy's pull fades as an action becomes rare, so a seldom useful one is lost for good. This pull does not.
        barrier = -log_odds.masked_fill(log_odds < FORBIDDEN / 2, 0).sum(-1).mean()
        bonus = self._remaining * (config.entropy_coeff * entropy - config.barrier_coeff * barrier)

        errors = fwd_out[Columns.VF_PREDS] - batch[Columns.VALUE_TARGETS]
        vf_loss = torch.nn.functional.huber_loss(errors * batch[_WEIGHTS], torch.zeros_like(errors))

        self._figures = module_id, {"policy_loss": policy_loss, "vf_loss": vf_loss, "entropy": entropy}
        return policy_loss + config.vf_loss_coeff * vf_loss - bonus

    def postprocess_gradients(self, gradients_dict: Any) -> Any:
        return gradients_dict

    def apply_gradients(self, gradients_dict: Any) -> None:
        """RLlib clips and checks tensor by tensor, which takes as long as a small model's backward pass."""
        if torch.nn.utils.clip_grad_norm_(self._params.values(), self.config.grad_clip, foreach=True).isfinite():
            self.get_optimizer().step()

    def after_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        super().after_gradient_based_update(timesteps=timesteps)
        module_id, figures = self._figures
        self.metrics.log_dict({name: value.item() for name, value in figures.items()}, key=module_id, reduce="mean")
