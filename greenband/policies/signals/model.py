"""The default model: the greedy rule plus a learned correction, with one set of weights for every stage and light."""

from collections.abc import Mapping

import torch
from gymnasium import spaces
from torch import Tensor, nn

from greenband.errors import UserError
from greenband.policies.signals.rules import GREEDY

VALUE_SCALE = 0.25  # the value of a reward of 1 a second that goes on for ever
_JAM_VEHICLES = 30.0
_SHARPNESS = 4.0  # with less, early exploration is too wild to learn from


class StageScorer(nn.Module):
    """It reads `stages`, [row, stage, feature], and `junction`, [row, feature], so it fits a junction of any shape."""

    def __init__(self, observation_space: spaces.Dict, action_space: spaces.Discrete, hidden: int = 64) -> None:
        super().__init__()
        if not {"stages", "junction"} <= set(observation_space):
            raise UserError("the default model needs an observation with 'stages' and 'junction'; or give model=")
        stage_width, junction_width = (observation_space[name].shape[-1] for name in ("stages", "junction"))  # type: ignore[index]
        self.rule = nn.Parameter(torch.tensor(GREEDY) if stage_width == len(GREEDY) else torch.zeros(stage_width))
        self.stage = nn.Linear(stage_width, hidden, bias=False)
        self.junction = nn.Linear(junction_width, hidden)
        self.middle = nn.Linear(hidden, hidden)
        self.correction = nn.Parameter(torch.zeros(hidden))
        self.critic = nn.Linear(hidden + junction_width + 1, hidden)
        self.value = nn.Linear(hidden, 2)

    def forward(self, observation: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Scores, [row, stage], and values, [row]. Sharing layers lets every row's value teach the scores too."""
        stages, junction = observation["stages"], _compress(observation["junction"])
        hidden = self.stage(_compress(stages)).add_(self.junction(junction)[:, None]).relu_()
        hidden = self.middle(hidden.flatten(0, 1)).relu_().view_as(hidden)
        rule = stages @ self.rule
        # A busy junction's scores are scaled down, which keeps their order and leaves them within reach of learning.
        rule = rule * rule.detach().abs().amax(dim=1, keepdim=True).add_(1).rsqrt_()
        scores = _SHARPNESS * (rule + hidden @ self.correction)

        options = (hidden * observation["action_mask"][..., None].float()).sum(dim=1)
        # Only the critic sees the reward. A jam that has outgrown the detectors is taken to last.
        rate = observation["reward_rate"]
        usual_rate = rate.clamp_min(-_JAM_VEHICLES)
        seen = torch.cat([options, junction, _compress(usual_rate)], dim=1)
        level, root = self.value(self.critic(seen).relu_()).unbind(dim=1)
        return scores, level - (root + 1) ** 2 + VALUE_SCALE * (rate - usual_rate)[:, 0]


def _compress(counts: Tensor) -> Tensor:
    return counts * counts.abs().add_(1).rsqrt_()
