"""What every Q-network offers: one step at a time for acting, and whole slices of episodes for learning."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from gymnasium import spaces
from torch import Tensor, nn

Tensors = dict[str, Tensor]

_NOT_SEEN = ("action_mask", "reward_rate", "delivered")
_PACKED = ("seen", "action_mask", "delivered")


@dataclass(frozen=True)
class Layout:
    """The sizes that a network is built for."""

    inputs: Mapping[str, Sequence[int]]  # the shape of each part of one agent's observation
    actions: int
    neighbours: Sequence[Sequence[int]]  # [agent, k], padded with -1

    @property
    def width(self) -> int:
        return sum(map(math.prod, self.inputs.values()))


def seen_shapes(space: spaces.Dict) -> dict[str, list[int]]:
    return {name: list(part.shape or ()) for name, part in space.items() if name not in _NOT_SEEN}


class QNetwork(nn.Module):
    lead = 0  # earlier steps that replay has to supply with a slice
    memory_size = 1

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout

    def initial_memory(self, worlds: int) -> Tensors:
        return {"history": torch.zeros(worlds, len(self.layout.neighbours), self.memory_size)}

    def pack(self, observation: Tensors) -> Tensors:
        """What is kept of a step, each [world, agent, ...]. All that the agent sees becomes one vector, `seen`."""
        mask = observation["action_mask"]
        seen = torch.cat([observation[name].reshape(*mask.shape[:2], -1) for name in self.layout.inputs], dim=-1)
        return {name: observation[name] for name in _PACKED if name in observation} | {"seen": seen.float()}

    def forward(self, observation: Tensors, first: Tensor, memory: Tensors) -> tuple[Tensor, Tensors]:
        """The values, [world, agent, action], of one step, with minus infinity where the mask forbids."""
        steps = {name: part.transpose(0, 1)[:, :, None] for name, part in self.pack(observation).items()}
        earlier = memory["history"].masked_fill(first[..., None], 0).transpose(0, 1)
        values, later = self.values(steps, torch.ones_like(steps["seen"][..., :1]), earlier)
        values = values[:, :, 0].transpose(0, 1).masked_fill(observation["action_mask"] == 0, -torch.inf)
        return values, {"history": later.transpose(0, 1)}

    def unroll(self, slices: Tensors) -> Tensor:
        """The values, [row, time, agent, action], of packed slices. `seen` and `real` start `lead` steps early."""
        steps = {name: slices[name].permute(2, 0, 1, 3) for name in _PACKED if name in slices}
        agents, rows = steps["seen"].shape[:2]
        real = slices["real"][None, :, :, None].float().expand(agents, -1, -1, -1)
        return self.values(steps, real, real.new_zeros(agents, rows, self.memory_size))[0].permute(1, 2, 0, 3)

    def values(self, steps: Tensors, real: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """For the steps that have an `action_mask`, and the memory after them. All are [agent, row, ...]."""
        raise NotImplementedError
