"""Multi-residual task learning: PPO on a residual, over many contexts at once."""

import math
from typing import Any

from ray.rllib.core.rl_module import RLModuleSpec

from greenband.envs.eco.training import SLOTS_PER_CASE, TrainingRoads
from greenband.platform.rllib.module import ResidualModule
from greenband.platform.rllib.ppo import ColumnarPPOConfig, GaussianPPOLearner
from greenband.policies.eco.loading import JOB, describe_nominal, load_driver
from greenband.policies.eco.model import Residual

_ROLLOUT_STEPS = 32
_VALUE_PER_G = 1 / 30
_ITERATIONS = 40  # each is a point on TensorBoard's curves, and a chance to write a checkpoint
_MOST_UPDATES_PER_ITERATION = 25


def configure(job: Any) -> ColumnarPPOConfig:
    settings, nominal = job.settings, load_driver(job.settings.nominal)
    per_update = _ROLLOUT_STEPS * settings.cases * SLOTS_PER_CASE * max(settings.runners, 1)
    updates = max(1, math.ceil(settings.steps / per_update))
    engine = settings.engine or "fast"
    config = ColumnarPPOConfig().update_from_dict(
        {
            "make_env": TrainingRoads(
                job.contexts.training, settings, engine, settings.cases, nominal, settings.decision_s
            ),
            "rollout_steps": _ROLLOUT_STEPS,
            "total_updates": updates,
            "updates_per_iteration": min(math.ceil(updates / _ITERATIONS), _MOST_UPDATES_PER_ITERATION),
            "lr": settings.lr,
            "num_epochs": settings.epochs,
            "minibatch_size": settings.minibatch,
            "gamma": math.exp(-settings.decision_s / settings.horizon_s),
            "lambda_": math.exp(-settings.decision_s / settings.trace_s),
            "clip_param": settings.clip,
            "entropy_coeff": settings.entropy,
            "reward_scale": _VALUE_PER_G,
            "policy_job": JOB,
            "policy_description": describe_nominal(settings.nominal, nominal),
        }
    )
    hidden, exploration_mps2 = settings.hidden, settings.exploration_mps2
    model = {"make_model": lambda *spaces: Residual(hidden, exploration_mps2)}
    return (
        config.rl_module(rl_module_spec=RLModuleSpec(module_class=ResidualModule), model_config=model)
        .env_runners(num_env_runners=settings.runners)
        .learners(num_gpus_per_learner=settings.gpus or 0, learner_class=GaussianPPOLearner)
        .debugging(seed=settings.seed)
    )
