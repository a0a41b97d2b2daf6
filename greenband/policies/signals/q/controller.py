"""A Q-network as a controller, and what its file says about it."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from greenband.envs.batch import Step
from greenband.envs.signals.env import SignalEnv
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.signals.local_mdp import describe_lights
from greenband.policies.signals.q.emarlin import EMarlin
from greenband.policies.signals.q.network import Layout, QNetwork, Tensors, seen_shapes
from greenband.policies.signals.q.plain import Plain
from greenband.policies.signals.q.settings import Parts


def describe(env: SignalEnv, network: dict[str, Any]) -> dict[str, Any]:
    """The description in the policy file. `network` holds the fields of `Parts`, or the `neurons` of a plain model."""
    return env.settings.model_dump(include={"observation", "timing", "decision_s", "detection_m"}) | {
        "kind": "q",
        "network": network,
        "inputs": seen_shapes(env.observation_space),
        "stages": env.stage_count,
        "neighbours": env.neighbours.tolist(),
        "lights": None if network.get("weights") == "shared" else describe_lights(env),
    }


def build_network(description: dict[str, Any], start: NDArray[np.float32] | None = None) -> QNetwork:
    """`start` is the weights of a linear model."""
    layout, network = (
        Layout(description["inputs"], description["stages"], description["neighbours"]),
        description["network"],
    )
    return Plain(layout, network["neurons"], start) if "neurons" in network else EMarlin(layout, Parts(**network))


class QPolicy:
    """It asks for the stage of the highest value. `module` is the whole decision, as a function of tensors."""

    def __init__(self, policy: PolicyFile, env: SignalEnv) -> None:
        try:
            self._network = build_network(_fitted(policy.description, env))
            self._network.load_state_dict({name: torch.tensor(array) for name, array in policy.weights.items()})
        except (LookupError, RuntimeError, TypeError, ValueError) as error:
            raise UserError("the policy file is damaged: its weights do not fit its model") from error
        self._worlds = env.worlds
        self.module, self.memory = _Padding(self._network).eval(), self.initial_memory()
        torch.set_num_threads(1)  # the cores are SUMO's

    def initial_memory(self) -> Tensors:
        return self._network.initial_memory(self._worlds)

    @torch.no_grad()
    def act(self, step: Step) -> NDArray[np.int64]:
        observation = {name: torch.from_numpy(array) for name, array in step.observation.items()}
        values, self.memory = self.module(observation, torch.from_numpy(step.first), self.memory)
        return values.argmax(-1).numpy()


def _fitted(description: dict[str, Any], env: SignalEnv) -> dict[str, Any]:
    """The description for these lights, with as many of their neighbours as the weights have room for."""
    name, shapes, trained = env.scenario.name, seen_shapes(env.observation_space), description["inputs"]
    if description["lights"] is not None and (description["lights"], trained) != (describe_lights(env), shapes):
        raise UserError(f"this policy has weights for each of its lights, and those of {name} differ")
    larger = any(np.greater(shapes[part], trained[part]).any() for part in trained)
    if larger or env.stage_count > description["stages"]:
        raise UserError(f"{name} has a light with more lanes or stages than any that this policy was trained on")
    room = len(description["neighbours"][0])
    return description | {"neighbours": [(each + [-1] * room)[:room] for each in env.neighbours.tolist()]}


class _Padding(torch.nn.Module):
    """Gives smaller lights the shapes that the network was built for."""

    def __init__(self, network: QNetwork) -> None:
        super().__init__()
        layout, self.network = network.layout, network
        self._shapes = {**layout.inputs, "action_mask": [layout.actions], "delivered": [len(layout.neighbours[0])]}

    def forward(self, observation: Tensors, first: Tensor, memory: Tensors) -> tuple[Tensor, Tensors]:
        padded = {
            name: _resized(observation[name], shape) for name, shape in self._shapes.items() if name in observation
        }
        values, memory = self.network(padded, first, memory)
        return values[..., : observation["action_mask"].shape[-1]], memory


def _resized(part: Tensor, shape: Any) -> Tensor:
    missing = [wanted - size for size, wanted in zip(part.shape[2:], shape, strict=True)]
    return pad(part, [side for count in missing[::-1] for side in (0, count)]) if any(missing) else part
