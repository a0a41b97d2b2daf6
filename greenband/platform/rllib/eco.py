"""Multi-residual task learning: PPO on a residual over many contexts at once, then `polishing`."""

import copy
import math
from functools import partial
from typing import Any

import numpy as np
from ray.rllib.core import COMPONENT_LEARNER, COMPONENT_RL_MODULE, DEFAULT_MODULE_ID
from ray.rllib.core.rl_module import RLModuleSpec

from greenband.envs.eco.training import TrainingRoads, slots_per_case
from greenband.platform.rllib.module import ResidualModule
from greenband.platform.rllib.polishing import downhill
from greenband.platform.rllib.ppo import ColumnarPPO, ColumnarPPOConfig, GaussianPPOLearner, ppo_options
from greenband.policies.eco.loading import JOB, describe_nominal, load_driver
from greenband.policies.eco.model import Residual

_ROLLOUT_STEPS = 32
_VALUE_PER_G = 1 / 30
_ITERATIONS = 40  # each is a point on TensorBoard's curves, and a chance to write a checkpoint
_MOST_UPDATES_PER_ITERATION = 25
_POLISHING_RATE = 0.045  # at first; it falls to a tenth


class MRTLConfig(ColumnarPPOConfig):
    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class or MRTL)
        self.polishing = 0.0  # the last share of the updates

    def get_default_learner_class(self) -> type[GaussianPPOLearner]:
        return GaussianPPOLearner

    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(module_class=ResidualModule)


class MRTL(ColumnarPPO):
    @classmethod
    def get_default_config(cls) -> MRTLConfig:
        return MRTLConfig()

    def update(self, number: float) -> int:
        done, share = (number - 1) / self.config.total_updates, self.config.polishing
        if done < 1 - share or not share:
            return super().update(1 + (number - 1) / (1 - share))
        moves, steps = zip(*self._on_runners(partial(downhill, number=number)), strict=True)
        move = _POLISHING_RATE * (0.1 + 0.9 * max(1 - done, 0) / share) * np.mean(moves, axis=0)
        # Without its sequence number, for which the Learner would take these weights to be stale.
        state = {COMPONENT_RL_MODULE: copy.deepcopy(self._module_state()[COMPONENT_RL_MODULE])}
        weights = state[COMPONENT_RL_MODULE][DEFAULT_MODULE_ID]
        weights["model.heads.weight"][0] += move[:-1]
        weights["model.heads.bias"][0] += move[-1]
        self.learner_group.set_state({COMPONENT_LEARNER: state})
        return sum(steps)


def configure(job: Any) -> MRTLConfig:
    settings, nominal = job.settings, load_driver(job.settings.nominal)
    per_update = _ROLLOUT_STEPS * settings.cases * slots_per_case(job.contexts.training) * max(settings.runners, 1)
    updates = max(1, math.ceil(settings.steps / per_update))
    engine = settings.engine or "fast"
    config = MRTLConfig().update_from_dict(
        {
            "make_env": TrainingRoads(
                job.contexts.training, settings, engine, settings.cases, nominal, settings.decision_s
            ),
            "rollout_steps": _ROLLOUT_STEPS,
            "total_updates": updates,
            "updates_per_iteration": min(math.ceil(updates / _ITERATIONS), _MOST_UPDATES_PER_ITERATION),
            "polishing": settings.polishing,
            **ppo_options(settings),
            "reward_scale": _VALUE_PER_G,
            "policy_job": JOB,
            "policy_description": describe_nominal(settings.nominal, nominal),
        }
    )
    hidden, exploration_mps2 = settings.hidden, settings.exploration_mps2
    return config.for_job(settings, lambda *spaces: Residual(hidden, exploration_mps2))
