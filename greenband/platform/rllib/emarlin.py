"""DQN set up for signal control."""

import math
from contextlib import closing
from functools import partial
from typing import Any

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.training import TrainingWorlds
from greenband.platform.rllib.dqn import ColumnarDQNConfig
from greenband.policies.signals.q.controller import build_network, describe
from greenband.policies.signals.q.settings import Parts
from greenband.policies.signals.trained import JOB

_AGENTS_AT_ONCE = 320  # with fewer, the overhead of a step outweighs its work
_ROLLOUT_STEPS = 32
_SLICE_STEPS = 16
_LEAST_SLICES = 8
_LEAST_UPDATES = 100
_ITERATIONS = 60  # each is a point on TensorBoard's curves, and a chance to write a checkpoint


def configure(job: Any) -> ColumnarDQNConfig:
    """`job.settings` holds `SignalSettings`, `Parts`, `ReplaySettings` and those of any training."""
    settings = job.settings
    with closing(bare_env(job)) as env:
        description = describe(env, settings.model_dump(include=set(Parts.model_fields)))
    agents = env.agents * max(settings.runners, 1)
    at_once = min(_AGENTS_AT_ONCE, settings.steps / _LEAST_UPDATES / _ROLLOUT_STEPS)
    worlds = settings.worlds or (max(1, round(at_once / agents)) if settings.engine == "fast" else _cpus(settings))
    config = replay_config(job, description, worlds, _ROLLOUT_STEPS)
    return config.update_from_dict({"updates_per_iteration": math.ceil(config.total_updates / _ITERATIONS)})


def bare_env(job: Any) -> SignalEnv:
    """An environment that is never stepped, to tell the shapes."""
    return SignalEnv(job.scenario, job.settings, iter(()), job.settings.engine, rewards=False)


def replay_config(job: Any, description: dict[str, Any], worlds: int, rollout_steps: int) -> ColumnarDQNConfig:
    settings, agents = job.settings, len(description["neighbours"])
    slices = max(_LEAST_SLICES, round(settings.minibatch / agents / _SLICE_STEPS))
    gamma, runners = math.exp(-settings.decision_s / settings.horizon_s), max(settings.runners, 1)
    config = ColumnarDQNConfig().update_from_dict(
        {
            "make_env": TrainingWorlds(job.scenario, settings, settings.engine, worlds, _cpus(settings)),
            "rollout_steps": rollout_steps,
            "total_updates": max(1, math.ceil(settings.steps / (rollout_steps * worlds * agents * runners))),
            "replay_steps": max(settings.replay // (worlds * agents * runners), 8 * rollout_steps),
            "slice_steps": _SLICE_STEPS,
            "minibatch_size": slices,
            "minibatches": math.ceil(settings.reuse * rollout_steps * worlds / (slices * _SLICE_STEPS)),
            "target_every": settings.target_every,
            "lr": settings.lr,
            "gamma": gamma,
            "lambda_": math.exp(-settings.decision_s / settings.trace_s),
            "epsilon": settings.exploration,
            "reward_scale": (1 - gamma) / settings.decision_s,  # so a value is a mean reward per second
            "policy_job": JOB,
            "policy_description": description,
        }
    )
    return config.for_job(settings, partial(build_network, description))


def _cpus(settings: Any) -> int:
    return 1 if settings.runners else settings.cpus
