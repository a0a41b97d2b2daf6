"""An RLModule around a plain torch model, so that the model itself needs no Ray."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.torch import TorchRLModule

FORBIDDEN = -1e9  # the logit of a masked action


class CategoricalModule(TorchRLModule):
    """For a choice among actions. `model_config["make_model"](observation_space, action_space)` builds the model.

    The model maps a dict of [row, ...] tensors to logits, [row, action]; with a critic, to logits and values, [row].
    An `action_mask` in the observation is applied here.
    """

    model_config: dict[str, Any]

    def setup(self) -> None:
        self.model = self.model_config["make_model"](self.observation_space, self.action_space)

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
