"""The default model: the greedy rule plus a learned correction, with one set of weights for every stage and light."""

from collections.abc import Mapping

import torch
from gymnasium import spaces
from torch import Tensor, nn

from greenband.errors import UserError
from greenband.policies.signals.rules import GREEDY

_RULE_SHARPNESS = 4.0
_CORRECTION_SCALE = 4.0


class StageScorer(nn.Module):
    """It reads `stages`, [row, stage, feature], and `junction`, [row, feature], so it fits a junction of any shape."""

    def __init__(self, observation_space: spaces.Dict, action_space: spaces.Discrete, hidden: int = 48) -> None:
        super().__init__()
        if not {"stages", "junction"} <= set(observation_space):
            raise UserError("the default model needs an observation with 'stages' and 'junction'; or give model=")
        stage_width, junction_width = (observation_space[name].shape[-1] for name in ("stages", "junction"))  # type: ignore[index]
        self.rule = nn.Parameter(torch.tensor(GREEDY) if stage_width == len(GREEDY) else torch.zeros(stage_width))
        self.stage = nn.Linear(stage_width, hidden, bias=False)
        self.junction = nn.Linear(junction_width, hidden)
        self.middle = nn.Linear(hidden, hidden)
        self.correction = nn.Parameter(torch.zeros(hidden))
        self.critic = nn.Sequential(
            nn.Linear(junction_width + stage_width, 2 * hidden),
            nn.ReLU(inplace=True),
            nn.Linear(2 * hidden, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, 2),
        )

    def forward(self, observation: Mapping[str, Tensor]) -> Tensor:
        stages = observation["stages"]
        hidden = self.stage(_compress(stages)).add_(self.junction(_compress(observation["junction"]))[:, None])
        correction = self.middle(hidden.relu_()).relu() @ self.correction
        rule = stages @ self.rule
        # A busy junction's scores are scaled down, which keeps their order and leaves them within reach of learning.
        rule = rule * rule.detach().abs().amax(dim=1, keepdim=True).add_(1).rsqrt_()
        return _RULE_SHARPNESS * rule + _CORRECTION_SCALE * correction

    def value(self, observation: Mapping[str, Tensor]) -> Tensor:
        seen = torch.cat([observation["junction"], observation["stages"].amax(dim=1)], dim=1)
        level, root = self.critic(_compress(seen)).unbind(dim=1)
        return level - (root + 1) ** 2  # the cost of a queue grows faster than its length


def _compress(counts: Tensor) -> Tensor:
    return counts * counts.abs().add_(1).rsqrt_()
