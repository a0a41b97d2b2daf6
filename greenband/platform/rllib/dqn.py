"""DQN on the columnar path: double, with action masks, a target network and multi-step returns."""

import copy
import math
from typing import Any

import numpy as np
import torch
from ray.rllib.core.rl_module import RLModuleSpec
from torch import Tensor

from greenband.platform.rllib.algorithm import ColumnarAlgorithm, ColumnarConfig
from greenband.platform.rllib.learner import LeanLearner
from greenband.platform.rllib.q_runner import QModule, QRunner
from greenband.platform.rllib.replay import Arrays, Replay

_LAST_EXPLORATION = 0.05  # as a share of the first


class ColumnarDQNConfig(ColumnarConfig):
    """`minibatch_size` counts slices. The agents of a world start and end their episodes together."""

    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class or ColumnarDQN)
        self.env_runner_cls = QRunner
        self.replay_steps = 1000  # of each world
        self.slice_steps = 16
        self.minibatches = 8  # in each update
        self.target_every = 50  # gradient steps
        self.lambda_ = 0.8
        self.epsilon = 0.2  # the share of random choices at the start
        self.reward_scale = 1.0

    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(module_class=QModule)

    def get_default_learner_class(self) -> type[LeanLearner]:
        return DQNLearner


class ColumnarDQN(ColumnarAlgorithm):
    """A checkpoint leaves the replay out, so a restored run fills it anew."""

    @classmethod
    def get_default_config(cls) -> ColumnarDQNConfig:
        return ColumnarDQNConfig()

    def setup(self, config: Any) -> None:
        super().setup(config)
        self._replays: dict[int, Replay] = {}  # by runner
        self._random = np.random.default_rng(self.config.seed)
        self._lead = self.config.model_config["make_model"]().lead

    def update(self, number: float) -> int:
        config = self.config
        exploration = config.epsilon * _LAST_EXPLORATION ** min(1, (number - 1) / config.total_updates)
        samples: list[tuple[int, Arrays]] = self._on_runners(
            lambda runner: (runner.worker_index, runner.sample(exploration))
        )
        for runner, steps in samples:
            first = steps.pop("first")
            self._replays.setdefault(runner, Replay(config.replay_steps)).add(steps, first)
        count = config.minibatches * config.minibatch_size
        slices = [each.sample(self._random, count, config.slice_steps, self._lead) for each in self._replays.values()]
        self._learn(slices, number)
        return sum(steps["due"].size for _, steps in samples)


class DQNLearner(LeanLearner):
    _gradient_steps = 0

    def compute_loss_for_module(self, *, module_id: str, config: Any, batch: Any, fwd_out: Any) -> Tensor:
        if self._gradient_steps % config.target_every == 0:
            self._target = copy.deepcopy(self.model(module_id))
        self._gradient_steps += 1
        values = fwd_out["values"]
        best, taken = choices(values.detach(), batch)
        with torch.no_grad():
            settled = self._target.unroll(batch)
            targets, known = returns(pick(settled, taken), pick(settled, best), batch, config)
        estimates = pick(values, taken)
        # Noise grows with the value at stake. Unweighted, a jam would drown all other steps.
        errors = (estimates - targets) * known / estimates.detach().abs().add_(1).sqrt_()
        loss = torch.nn.functional.huber_loss(errors, torch.zeros_like(errors))
        self._figures = module_id, {"td_loss": loss, "value": estimates.detach().mean()}
        return loss


def choices(values: Tensor, batch: Any) -> tuple[Tensor, Tensor]:
    """The best allowed actions and those taken. An agent that had no decision due is taken to have done the best."""
    best = values.masked_fill(batch["action_mask"] == 0, -math.inf).max(-1).indices
    return best, torch.where(batch["due"].bool(), batch["actions"].long(), best)


def pick(values: Tensor, actions: Tensor) -> Tensor:
    return values.gather(-1, actions[..., None])[..., 0]


def outcomes(batch: Any, config: Any) -> tuple[Tensor, Tensor, Tensor]:
    """[row, time, agent] each step's reward, the weight of the next step's value, and whether both are known."""
    real, ended = batch["real"][:, -batch["rewards"].shape[1] :, None].bool(), batch["terminated"].bool()
    followed = torch.nn.functional.pad(real[:, 1:], (0, 0, 0, 1))
    return config.reward_scale * batch["rewards"], config.gamma * (followed & ~ended), real & (followed | ended)


def returns(taken: Tensor, best: Tensor, batch: Any, config: Any) -> tuple[Tensor, Tensor]:
    """Targets from the values of the actions taken and of the best ones, and the steps that have a target.

    This is Q(lambda) with off-policy corrections: a value plus the errors of the steps that
    follow, which fade. Each error is measured from the action taken, so exploring does not lower earlier values.
    """
    rewards, discounts, known = outcomes(batch, config)
    errors = (rewards + discounts * best.roll(-1, dims=1) - taken) * known
    steps = torch.arange(errors.shape[1], device=errors.device)
    fading = ((config.gamma * config.lambda_) ** (steps - steps[:, None]).clamp_min(0)).triu()
    return taken + fading @ errors, known
