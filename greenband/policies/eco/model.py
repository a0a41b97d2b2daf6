"""The network that learns a residual on the nominal acceleration."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from greenband.envs.eco.records import FEATURES


class Residual(nn.Module):
    """It reads `vehicle`, [row, feature], and `nominal`, [row, 1]. Its residual starts at exactly zero."""

    scales: Tensor

    def __init__(self, hidden: int, exploration_mps2: float = 1.0) -> None:
        super().__init__()
        self.register_buffer("scales", 0.5 / torch.tensor([*FEATURES.values(), 1.0]))
        self.first = nn.Linear(len(FEATURES) + 1, hidden)
        self.second = nn.Linear(hidden, hidden)
        self.heads = nn.Linear(hidden, 2)
        self.log_deviation = nn.Parameter(torch.tensor([math.log(exploration_mps2)]))
        nn.init.normal_(self.first.weight, std=0.5)
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def forward(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Residuals in m/s2, [row, 1], and values, [row]."""
        output = self.heads(self.hidden(observation))
        return output[:, :1], output[:, 1]

    def hidden(self, observation: Mapping[str, Tensor]) -> Tensor:
        seen = torch.cat([observation["vehicle"], observation["nominal"]], dim=1).mul_(self.scales)
        seen = seen * seen.square().add_(1).rsqrt_()  # bounded, so that an unusual road gives no wild output
        return self.second(self.first(seen).relu_()).relu_()
