"""REINFORCE with a baseline, for the policy that builds bus routes."""

from functools import partial
from typing import Any

import numpy as np
import torch
import tree
from ray.rllib.core.columns import Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner

from greenband.envs.transit.env import ConstructionEnv
from greenband.platform.rllib.algorithm import ColumnarAlgorithm, ColumnarConfig
from greenband.platform.rllib.rollout import Rollout
from greenband.platform.rllib.runner import ColumnarRunner
from greenband.policies.transit.model import RoutePolicy
from greenband.policies.transit.trained import JOB
from greenband.scenarios.transit.synthetic import generate_task

_EPISODE_STEPS_PER_STOP = 3  # about; the learning rate's schedule counts updates


class ReinforceConfig(ColumnarConfig):
    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class or Reinforce)
        self.group = 8
        self.entropy_coeff = 0.01

    def get_default_learner_class(self) -> type[TorchLearner]:
        return ReinforceLearner


class Reinforce(ColumnarAlgorithm):
    @classmethod
    def get_default_config(cls) -> ReinforceConfig:
        return ReinforceConfig()

    @staticmethod
    def training_rows(runner: ColumnarRunner, rollout: Rollout) -> dict[str, Any]:
        """The baseline is the mean return of the networks built for the same city, and the unit is their spread."""
        returns = rollout.reward.sum(0).reshape(-1, runner.config.group)
        advantages = (returns - returns.mean(1, keepdims=True)) / (returns.std(1, keepdims=True) + 1e-6)
        world = np.nonzero(rollout.due)[1]
        rows = rollout.rows | {Columns.ADVANTAGES: advantages.ravel()[world]}
        order = np.argsort(world, kind="stable")  # the steps of a route then share one pass through the graph net
        return tree.map_structure(lambda column: column[order], rows)


class ReinforceLearner(TorchLearner):
    def compute_loss_for_module(self, *, module_id: str, config: Any, batch: Any, fwd_out: Any) -> torch.Tensor:
        log_odds = fwd_out[Columns.ACTION_DIST_INPUTS]
        taken = log_odds.gather(-1, batch[Columns.ACTIONS][:, None].long())[:, 0]
        policy_loss = -(taken * batch[Columns.ADVANTAGES]).mean()
        entropy = -(log_odds.exp() * log_odds).sum(-1).mean()
        self.metrics.log_dict(
            {"policy_loss": policy_loss.item(), "entropy": entropy.item()}, key=module_id, reduce="mean"
        )
        return policy_loss - config.entropy_coeff * entropy


def configure(job: Any) -> ReinforceConfig:
    settings = job.settings
    shape = {"layers": settings.layers, "heads": settings.heads, "width": settings.width}
    tasks, worlds = partial(generate_task, settings.training_stops), settings.cities * settings.networks
    updates = settings.steps // (worlds * max(settings.runners, 1) * _EPISODE_STEPS_PER_STOP * settings.training_stops)
    config = ReinforceConfig().update_from_dict(
        {
            "make_env": partial(ConstructionEnv, tasks, worlds=worlds, group=settings.networks),
            "group": settings.networks,
            "total_updates": max(updates, 1),
            "updates_per_iteration": 5,
            "grad_clip": 1.0,
            "lr": [[0, settings.lr], [updates // 2 + 1, settings.lr], [updates + 2, settings.lr / 20]],
            "entropy_coeff": settings.entropy,
            "policy_job": JOB,
            "policy_description": shape,
        }
    )
    return config.for_job(settings, lambda *spaces: RoutePolicy(**shape))
