"""A Learner without the overheads that a small model feels, and with a learning rate that falls to nearly nothing."""

from typing import Any

import torch
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.utils.metrics import NUM_ENV_STEPS_SAMPLED_LIFETIME


class LeanLearner(TorchLearner):
    """A subclass gives `compute_loss_for_module`, and leaves the module's id and figures to log in `_figures`."""

    config: Any
    _figures: tuple[str, dict[str, torch.Tensor]]

    def model(self, module_id: str) -> Any:
        """The plain torch model inside an RLModule."""
        module: Any = self.module[module_id].unwrapped()
        return module.model

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        parameters = self.get_parameters(self.module[module_id])
        optimizer = torch.optim.Adam(parameters, fused=True)  # a quarter of the overhead
        self.register_optimizer(
            module_id=module_id, optimizer=optimizer, params=parameters, lr_or_lr_schedule=config.lr
        )

    def before_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        self._remaining = max(1 - (timesteps[NUM_ENV_STEPS_SAMPLED_LIFETIME] - 1) / self.config.total_updates, 0.02)
        self._set_optimizer_lr(self.get_optimizer(), self.config.lr * self._remaining)

    def postprocess_gradients(self, gradients_dict: Any) -> Any:
        return gradients_dict

    def apply_gradients(self, gradients_dict: Any) -> None:
        """RLlib clips and checks tensor by tensor, which takes as long as a small model's backward pass."""
        limit = self.config.grad_clip
        if not limit or torch.nn.utils.clip_grad_norm_(self._params.values(), limit, foreach=True).isfinite():
            self.get_optimizer().step()

    def after_gradient_based_update(self, *, timesteps: dict[str, Any]) -> None:
        super().after_gradient_based_update(timesteps=timesteps)
        module_id, figures = self._figures
        self.metrics.log_dict({name: value.item() for name, value in figures.items()}, key=module_id, reduce="mean")
