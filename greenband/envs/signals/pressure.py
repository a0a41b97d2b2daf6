"""PressLight's observation and reward."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from greenband.envs.batch import Observation
from greenband.envs.signals.lanes import ByLight, QueueObservation
from greenband.sim.detectors.readings import EXIT_VEHICLES, THIRDS

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv

_SEGMENTS = slice(THIRDS, THIRDS + 3)


class SegmentObservation(QueueObservation):
    """The vehicles on each third of each incoming lane's range and on each outgoing lane, and the stage."""

    def __init__(self, env: "SignalEnv") -> None:
        exits = env.detectors.zones.movements["exit"]
        self._exits = ByLight([np.unique(exits[own]) for own in _own_movements(env)])
        super().__init__(env)

    def _read(self) -> Observation:
        detectors = self._env.detectors
        return {
            "incoming": self._by_light(detectors.approaches[..., _SEGMENTS]),
            "outgoing": self._exits(detectors.exits[..., EXIT_VEHICLES, None])[..., 0],
        }


class PressureReward:
    """Minus the size of the light's pressure: over its movements, the vehicles before less those after."""

    def __init__(self, env: "SignalEnv") -> None:
        self._detectors, self._by_light = env.detectors, ByLight(_own_movements(env))

    def __call__(self) -> NDArray[np.float32]:
        detectors, movements = self._detectors, self._detectors.zones.movements
        detectors.read()
        before = detectors.approaches[..., _SEGMENTS].sum(axis=-1)[:, movements["approach"]]
        after = detectors.exits[:, movements["exit"], EXIT_VEHICLES]
        return -np.abs(self._by_light.total((before - after) * movements["share"]))


def _own_movements(env: "SignalEnv") -> list[NDArray[Any]]:
    zones = env.detectors.zones
    return np.split(np.arange(len(zones.movements)), zones.first_movement[zones.first_approach[1:-1]])
