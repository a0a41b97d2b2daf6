"""The two models of Sahachaisaree, Han and Oguchi: linear, or one hidden layer. Neither has biases."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from greenband.envs.signals.env import SignalEnv
from greenband.policies.signals.q.layers import Dense
from greenband.policies.signals.q.network import Layout, QNetwork, Tensors


class Plain(QNetwork):
    """Each light has its own weights. A linear model's are `output.weight`, [agent, feature, stage]."""

    def __init__(self, layout: Layout, neurons: int, start: NDArray[np.float32] | None = None) -> None:
        super().__init__(layout)
        agents = len(layout.neighbours)
        self.hidden = (
            nn.Sequential(Dense(agents, layout.width, neurons, bias=False), nn.ReLU()) if neurons else nn.Identity()
        )
        self.output = Dense(agents, neurons or layout.width, layout.actions, bias=False)
        if start is not None:
            self.output.weight.data.copy_(torch.from_numpy(start))

    def values(self, steps: Tensors, real: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self.output(self.hidden(steps["seen"])), memory


def informed_weights(env: SignalEnv) -> NDArray[np.float32]:
    """[agent, feature, stage] +1 for keeping the stage and for each queue that a stage serves, and -1 otherwise.

    A lane that a stage serves in part lies in between, by its usual turning shares. Queues come first, then stages.
    """
    zones = env.detectors.zones
    lanes = max(1, np.diff(zones.first_approach).max())
    served = np.zeros((env.agents, lanes + env.stage_count, env.stage_count), np.float32)
    served[:, lanes:] = np.eye(env.stage_count)
    for agent, (light, stages) in enumerate(zip(env.lights, env.machine.stages, strict=True)):
        first, last = zones.first_approach[agent : agent + 2]
        for movement in zones.movements[zones.first_movement[first] : zones.first_movement[last]]:
            green = [state[movement["signal"] - light.signals.start] in "GgsOo" for state in stages]
            served[agent, movement["approach"] - first, : len(stages)] += movement["share"] * np.array(green)
    return 2 * served - 1
