"""The two models of Sahachaisaree, Han and Oguchi: linear, or one hidden layer. Neither has biases."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.lanes import own_approaches
from greenband.policies.signals.q.layers import Dense
from greenband.policies.signals.q.network import Layout, QNetwork, Tensors
from greenband.scenarios.network import Lane

_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


class Plain(QNetwork):
    """Each light has its own weights. A linear model's are `output.weight`, [agent, queues and then stages, stage]."""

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
    """[agent, feature, stage] +1 for each queue that a stage serves and for keeping the stage, and -1 otherwise."""
    served = _served(env)
    kept = np.broadcast_to(np.eye(env.stage_count, dtype=np.float32), (env.agents, env.stage_count, env.stage_count))
    return 2 * np.concatenate([served, kept], axis=1) - 1


def label_weights(env: SignalEnv) -> dict[str, dict[str, list[str]]]:
    """By light, the names of a linear model's features and stages. Padding has an empty name."""
    labels, zones = {}, env.detectors.zones
    for light, stages, approaches, served in zip(
        env.lights, env.machine.stages, own_approaches(env), _served(env), strict=True
    ):
        lanes = [env.scenario.network.lanes[index] for index in zones.approach_lanes[approaches]]
        sides = np.array([_side(lane) for lane in lanes], str)
        queues = [f"queue from {side} ({lane.id})" for side, lane in zip(sides, lanes, strict=True)]
        green = ["+".join(dict.fromkeys(sides[served[: len(lanes), stage] > 0])) for stage in range(len(stages))]
        names = [f"stage {stage} ({each or 'no vehicles'})" for stage, each in enumerate(green)]
        features = [*queues, *[""] * (len(served) - len(lanes)), *(f"showing {name}" for name in names)]
        labels[light.id] = {"stages": names, "features": features + [""] * (env.stage_count - len(stages))}
    return labels


def _served(env: SignalEnv) -> NDArray[np.float32]:
    """[agent, lane, stage] the usual share of a lane's traffic that a stage gives green."""
    zones = env.detectors.zones
    served = np.zeros((env.agents, max(1, np.diff(zones.first_approach).max()), env.stage_count), np.float32)
    for agent, (light, stages) in enumerate(zip(env.lights, env.machine.stages, strict=True)):
        first, last = zones.first_approach[agent : agent + 2]
        for movement in zones.movements[zones.first_movement[first] : zones.first_movement[last]]:
            green = [state[movement["signal"] - light.signals.start] in "GgsOo" for state in stages]
            served[agent, movement["approach"] - first, : len(stages)] += movement["share"] * np.array(green)
    return served


def _side(lane: Lane) -> str:
    """The point of the compass from which it reaches its stop line."""
    east, north = np.subtract(lane.shape[-2], lane.shape[-1])[:2]
    return _COMPASS[round(math.degrees(math.atan2(east, north)) / 45) % 8]
