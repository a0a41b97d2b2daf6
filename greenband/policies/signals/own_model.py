"""The user's own model, with what it gives checked."""

from collections.abc import Mapping
from functools import partial

import torch
from gymnasium import spaces
from torch import Tensor

from greenband.errors import UserError
from greenband.guard import Guard, described
from greenband.plugins import blaming


def own_model(reference: str, observation_space: spaces.Dict, action_space: spaces.Discrete) -> torch.nn.Module:
    """The model itself rather than a wrapper, so that the weights in the policy file keep the user's names."""
    guard = Guard(reference, observation_space=observation_space, action_space=action_space)
    if not isinstance(model := guard.instance, torch.nn.Module):
        raise UserError(f"{reference} is not a torch.nn.Module")
    model.forward = partial(_forward, guard)
    return model


def _forward(guard: Guard, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    model, mask = guard.instance, observation["action_mask"]
    with blaming(guard.reference, f"{guard.reference}.forward failed"):
        given = type(model).forward(model, observation)
    if not (isinstance(given, tuple | list) and [isinstance(part, Tensor) for part in given] == [True, True]):
        raise guard.mistake("two tensors, scores and values", described(given))
    scores, values = given
    for what, tensor, shape in (("[row, stage] scores", scores, mask.shape), ("[row] values", values, mask.shape[:1])):
        if tensor.shape != shape:
            raise guard.mistake(f"{what} of shape {tuple(shape)}", f"shape {tuple(tensor.shape)}")
        if tensor.dtype != torch.float32:
            raise guard.mistake(f"{what} as torch.float32", str(tensor.dtype))
    if not torch.compiler.is_compiling():  # an export has no numbers to look at
        guard.numbers(scores.detach().masked_fill(mask == 0, 0).cpu(), "scores", mask.shape)
        guard.numbers(values.detach().cpu(), "values", mask.shape[:1])
    return scores, values
