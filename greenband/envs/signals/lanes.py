"""The papers' view of a junction: counts lane by lane, and the queue that the detectors see as the cost."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Observation
from greenband.sim.detectors.readings import APPROACH_READINGS, ARRIVALS_S, ARRIVING, QUEUED

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv


class ByLight:
    """Lays detectors out as [light, lane], with zeros where a light has fewer lanes than the largest."""

    def __init__(self, members: list[NDArray[Any]]) -> None:
        self.width = max(1, *map(len, members))
        self._index = np.array([np.pad(each, (0, self.width - len(each))) for each in members], np.intp)
        self._present = np.array([np.arange(self.width) < len(each) for each in members], np.float32)

    def __call__(self, readings: NDArray[np.float32]) -> NDArray[np.float32]:
        """[world, detector, reading] to [world, light, lane, reading]."""
        return readings.take(self._index, axis=1) * self._present[..., None]

    def total(self, counts: NDArray[np.float32]) -> NDArray[np.float32]:
        """[world, detector] to [world, light]."""
        return np.einsum("wal,al->wa", counts.take(self._index, axis=1), self._present)


def own_approaches(env: "SignalEnv") -> list[NDArray[Any]]:
    first = env.detectors.zones.first_approach
    return np.split(np.arange(first[-1]), first[1:-1])


class QueueObservation:
    """Each incoming lane's queue, and the stage as one-hot."""

    def __init__(self, env: "SignalEnv") -> None:
        self._env, self._by_light = env, ByLight(own_approaches(env))
        self._one_hot = np.eye(env.stage_count, dtype=np.float32)
        self.space = spaces.Dict({name: spaces.Box(0, np.inf, seen.shape[2:]) for name, seen in self(0).items()})

    def reset(self, world: int) -> None:
        pass

    def __call__(self, seconds: int) -> Observation:
        return {"stage": self._one_hot[self._env.machine.stage], **self._read()}

    def _read(self) -> Observation:
        return {"queued": self._by_light(self._env.detectors.approaches[..., QUEUED, None])[..., 0]}


class LaneObservation(QueueObservation):
    """Each incoming lane's vehicles and queue, the stage, and its age in tens of seconds."""

    _SUMS = np.zeros((len(APPROACH_READINGS), 2), np.float32)
    _SUMS[QUEUED] = _SUMS[ARRIVING : ARRIVING + len(ARRIVALS_S), 0] = 1

    def _read(self) -> Observation:
        counts = self._by_light(self._env.detectors.approaches @ self._SUMS)
        elapsed = self._env.machine.elapsed_s[..., None].astype(np.float32) / 10
        return {"vehicles": counts[..., 0], "queued": counts[..., 1], "elapsed": elapsed}


class QueueReward:
    """Minus the vehicles under 2 m/s within range of the light."""

    def __init__(self, env: "SignalEnv") -> None:
        self._detectors, self._by_light = env.detectors, ByLight(own_approaches(env))

    def __call__(self) -> NDArray[np.float32]:
        self._detectors.read()
        return -self._by_light.total(self._detectors.approaches[..., QUEUED])
