"""A trained policy as a controller, and what its file says about it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from greenband.envs.batch import Step
from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.signals.model import StageScorer
from greenband.policies.signals.own_model import own_model

JOB = "signals"

Tensors = dict[str, Tensor]


def describe(settings: SignalSettings, hidden: int) -> dict[str, Any]:
    """The description in the policy file. The conditions of training are there for the record."""
    recorded = {"model", "observation", "timing", "decision_s", "detection_m"}
    return settings.model_dump(include=recorded) | {"hidden": hidden}


def model_maker(model: str | None, hidden: int) -> Callable[..., torch.nn.Module]:
    """A function from the observation and action spaces to a new model."""
    return partial(own_model, model) if model else partial(StageScorer, hidden=hidden)


class _Decision(torch.nn.Module):
    """The model for whole worlds, in the form of a policy that remembers."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, observation: Tensors, first: Tensor, memory: Tensors) -> tuple[Tensor, Tensors]:
        mask = observation["action_mask"]
        scores = self.model({name: seen.flatten(0, 1) for name, seen in observation.items()})[0]
        return scores.view_as(mask).masked_fill(mask == 0, -torch.inf), memory


class TrainedPolicy:
    """It asks for the stage that its model scores highest. `module` gives the same scores from tensors alone."""

    def __init__(self, policy: PolicyFile, env: SignalEnv) -> None:
        model = env.settings.model if policy.description.get("model") else None
        try:
            self._model = model_maker(model, policy.description["hidden"])(env.observation_space, env.action_space)
            self._model.load_state_dict({name: torch.tensor(array) for name, array in policy.weights.items()})
        except (KeyError, RuntimeError, TypeError) as error:
            raise UserError(f"the policy's weights do not fit its model on {env.scenario.name}") from error
        self.module, self.memory = _Decision(self._model).eval(), self.initial_memory()
        torch.set_num_threads(1)  # the cores are SUMO's

    def initial_memory(self) -> Tensors:
        return {}

    @torch.inference_mode()
    def act(self, step: Step) -> NDArray[np.intp]:
        mask = step.observation["action_mask"]
        scores = np.zeros(mask.shape, np.float32)
        if step.due.any():
            rows = {name: torch.from_numpy(array) for name, array in step.due_rows().items()}
            scores[step.due] = self._model(rows)[0].numpy()
        return np.where(mask, scores, -np.inf).argmax(axis=-1)
