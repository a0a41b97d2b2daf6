"""PPO set up for signal control."""

import math
from typing import Any

from greenband.envs.signals.training import TrainingWorlds
from greenband.platform.rllib.ppo import ColumnarPPOConfig, ppo_options
from greenband.policies.signals.model import VALUE_SCALE
from greenband.policies.signals.trained import JOB, describe, model_maker

_ROLLOUT_S = 40  # a decision is judged by what follows it, so a rollout lasts well beyond `trace_s`
_LEAST_STEPS = 8
_ITERATIONS = 40  # each is a point on TensorBoard's curves, and a chance to write a checkpoint
_MOST_UPDATES_PER_ITERATION = 10
_LEAST_UPDATES = 200
_MOST_WORLDS = 128  # more would fall out of the processor's cache


def configure(job: Any) -> ColumnarPPOConfig:
    """`job.settings` holds `SignalSettings`, `PPOSettings` and those of any training; `job.scenario` is loaded."""
    settings, scenario = job.settings, job.scenario
    agents, runners = len(scenario.select_lights(settings.signals)), max(settings.runners, 1)
    cpus = 1 if settings.runners else settings.cpus
    least_steps = max(_ROLLOUT_S // settings.decision_s, _LEAST_STEPS)
    batch = min(settings.batch, settings.steps // _LEAST_UPDATES + 1) / runners
    fast_worlds = min(math.ceil(batch / least_steps / agents), _MOST_WORLDS)
    worlds = settings.worlds or (fast_worlds if settings.engine == "fast" else cpus)
    rollout_steps = max(least_steps, round(batch / worlds / agents))
    updates = max(1, math.ceil(settings.steps / (rollout_steps * worlds * agents * runners)))
    spillback_worth_s = 0 if settings.reward else settings.spillback * settings.horizon_s
    config = ColumnarPPOConfig().update_from_dict(
        {
            "make_env": TrainingWorlds(scenario, settings, settings.engine, worlds, cpus, spillback_worth_s),
            "rollout_steps": rollout_steps,
            "total_updates": updates,
            "updates_per_iteration": min(math.ceil(updates / _ITERATIONS), _MOST_UPDATES_PER_ITERATION),
            **ppo_options(settings),
            "barrier_coeff": settings.barrier,
            "reward_scale": VALUE_SCALE / settings.horizon_s,
            "policy_job": JOB,
            "policy_description": describe(settings, settings.hidden),
        }
    )
    return config.for_job(settings, model_maker(settings.model, settings.hidden))
