"""The last stage of MRTL: moving the residual's output layer by what whole episodes cost.

PPO judges an action by the seconds that follow it. That misses what a lost second of green costs the vehicles still
to come, which is most of what is at stake under heavy traffic. So here twin approaches get the same arrivals and
opposite changes to the layer, and the layer moves towards the twin that emitted less.
"""

from contextlib import closing
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from ray.rllib.core.columns import Columns

from greenband.envs.batch import Observation
from greenband.envs.eco.env import EcoEnv
from greenband.evaluation.eco_accounts import settle_accounts
from greenband.platform.rllib.runner import ColumnarRunner
from greenband.policies.eco.model import Residual

_DIRECTIONS = 32
_SPREAD_MPS2 = 0.15  # by how much a twin's residual differs, typically
_OUTLIER = 2.5  # deviations


def downhill(runner: ColumnarRunner, number: float) -> tuple[NDArray[np.float64], int]:
    """A move for the layer's weights and bias that changes the residual by under 1 m/s2, and the agent steps."""
    roads, model, rows = runner.config.make_env, runner.module.model, runner.sample().rows
    own = np.append(model.heads.weight[0].detach().numpy(), model.heads.bias[0].item())
    if not rows:
        return np.zeros_like(own), runner.agent_steps
    random = np.random.default_rng([runner.config.seed or 0, runner.worker_index or 0, round(1000 * number)])
    basis = _even_basis(_features(model, rows[Columns.OBS]))
    with closing(roads.twins(random)) as env:
        step, actions = env.reset(), np.zeros(env.agents, np.float32)
        draws = random.normal(size=(len(env.roads.cases) // 2, len(basis)))
        changes = np.stack([draws, -draws], axis=1).reshape(-1, len(basis)) @ basis
        layers = (own + changes * _SPREAD_MPS2 / np.sqrt(len(basis))).astype(np.float32)
        while not step.done[0]:
            seen, due = step.due_rows(), np.flatnonzero(step.due)
            residuals = np.einsum("ij,ij->i", _features(model, seen), layers[env.roads.case_of[env.seats.car[due]]])
            actions[due] = seen["nominal"][:, 0] + residuals
            step = env.step(actions)
        runner.env.vehicle_steps += env.vehicle_steps
        return -_differences(env) @ draws @ basis / len(draws), runner.agent_steps


@torch.inference_mode()
def _features(model: Residual, seen: Observation) -> NDArray[Any]:
    """What the layer reads, and a 1 for its bias."""
    hidden = model.hidden({name: torch.from_numpy(rows) for name, rows in seen.items()})
    return torch.nn.functional.pad(hidden, (0, 1), value=1.0).numpy()


def _even_basis(features: NDArray[Any]) -> NDArray[np.float64]:
    """[direction, weight] the changes that matter most, scaled so that each moves the residual by 1 m/s2."""
    powers, directions = np.linalg.eigh((features.T @ features).astype(np.float64) / len(features))
    kept = np.flatnonzero(powers > 1e-6 * powers[-1])[-_DIRECTIONS:]
    return (directions[:, kept] / np.sqrt(powers[kept])).T


def _differences(env: EcoEnv) -> NDArray[np.float64]:
    """[pair] how much more the first twin cost, in deviations. Chance grows with the traffic, so large pairs shrink."""
    accounts = settle_accounts(env)
    first, second = (accounts["co2_g"] + env.settings.time_gps * accounts["travel_time_s"]).reshape(-1, 2).T
    differences = (first - second) / np.maximum(first + second, 1) ** 0.75
    return np.clip(differences / (np.sqrt(np.mean(differences**2)) + 1e-12), -_OUTLIER, _OUTLIER)
