"""RLModules around plain torch models, so that the models themselves need no Ray."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.torch import TorchRLModule

FORBIDDEN = -1e9  # the logit of a masked action


class _Wrapper(TorchRLModule):
    model_config: dict[str, Any]

    def setup(self) -> None:
        self.model = self.model_config["make_model"](self.observation_space, self.action_space)


class CategoricalModule(_Wrapper):
    """For a choice among actions. `model_config["make_model"](observation_space, action_space)` builds the model.

    The model maps a dict of [row, ...] tensors to logits, [row, action]; with a critic, to logits and values, [row].
    An `action_mask` in the observation is applied here.
    """

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        observation = batch[Columns.OBS]
        output = self.model(observation)
        logits, values = (output, None) if isinstance(output, torch.Tensor) else output
        if "action_mask" in observation:
            logits = logits.masked_fill(observation["action_mask"] == 0, FORBIDDEN)
        return {Columns.ACTION_DIST_INPUTS: logits} | ({} if values is None else {Columns.VF_PREDS: values})

    def _forward_exploration(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        output = self._forward(batch)
        # The Gumbel trick: building a torch distribution would cost more than a small model does.
        log_odds = output.pop(Columns.ACTION_DIST_INPUTS).log_softmax(-1)
        noise = torch.rand_like(log_odds).clamp_min_(1e-20).log_().neg_().log_()
        actions = (log_odds - noise).argmax(-1, keepdim=True)
        return output | {Columns.ACTIONS: actions[:, 0], Columns.ACTION_LOGP: log_odds.gather(-1, actions)[:, 0]}


class ResidualModule(_Wrapper):
    """For continuous actions, whose mean is the observation's `nominal` action plus the model's residual.

    No gradient passes through the nominal policy, so it may be any code. The model gives residuals, [row, action],
    and values, [row], and holds the `log_deviation` of its exploration, [action].
    """

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        residuals, values = self.model(batch[Columns.OBS])
        means = batch[Columns.OBS]["nominal"] + residuals
        return {Columns.ACTION_DIST_INPUTS: (means, self.model.log_deviation), Columns.VF_PREDS: values}

    def _forward_exploration(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        output = self._forward(batch)
        means, log_deviations = output.pop(Columns.ACTION_DIST_INPUTS)
        noise = torch.randn_like(means)
        actions = means.addcmul(noise, log_deviations.exp())
        return output | {Columns.ACTIONS: actions, Columns.ACTION_LOGP: gaussian_log_density(noise, log_deviations)}


def gaussian_log_density(noise: torch.Tensor, log_deviations: torch.Tensor) -> torch.Tensor:
    """[row] of actions that lie `noise` deviations from their means, less a constant."""
    return (-0.5 * noise.square() - log_deviations).sum(-1)
