"""The one state machine between every controller and the lights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.network import Network
from greenband.sim.signals.kernel import advance_lights
from greenband.sim.signals.letters import RED
from greenband.sim.signals.tables import build_tables
from greenband.sim.signals.timing import Timing, light_timing

Integers = NDArray[np.int32]


class SignalMachine:
    """Turns requests for stages into light states that keep the timing rules, for a batch of worlds.

    The five arrays below are its whole state. `advance` updates them in place.
    """

    def __init__(self, network: Network, lights: Sequence[Light], timing: Timing, worlds: int) -> None:
        timings = [light_timing(network, light, timing) for light in lights]
        self._tables = build_tables(timings)
        self.stages = tuple(tuple(stage.state for stage in each.staging.stages) for each in timings)
        self.stage = np.zeros((worlds, len(lights)), dtype=np.int32)  # the one shown, or being changed to
        self.previous_stage = np.zeros_like(self.stage)
        self.elapsed_s = np.zeros_like(self.stage)  # since the change to `stage` began
        self.waited_s = np.zeros((worlds, len(self._tables.signals)), dtype=np.int32)  # [world, signal] at red
        self.action_mask = np.zeros((worlds, len(lights), max(map(len, self.stages))), dtype=np.bool_)
        self.action_mask[..., 0] = True

    def reset(self, world: int) -> None:
        """Start every light of one world on its first stage."""
        for state in self._state():
            state[world] = 0
        self.action_mask[world, :, 0] = True

    def advance(self, requests: ArrayLike, stopped: ArrayLike, seconds: int) -> NDArray[np.uint8]:
        """Return the letters to show, [world, second, signal].

        `requests` is [world, light]. One that the mask forbids takes effect if it becomes allowed within `seconds`.
        `stopped` is [world, signal] over the scenario's whole row: the signal's lane holds a stopped vehicle.
        """
        requests, stopped = np.ascontiguousarray(requests, np.int64), np.ascontiguousarray(stopped, np.bool_)
        worlds, signals = stopped.shape
        if requests.shape != self.stage.shape or worlds != len(self.stage) or signals < self.waited_s.shape[1]:
            raise ValueError(f"requests {requests.shape} or stopped {stopped.shape} do not fit {self.stage.shape}")
        shown = np.full((worlds, seconds, signals), RED, dtype=np.uint8)
        advance_lights(*self._tables, *self._state(), requests, stopped, shown)
        return shown

    def _state(self) -> tuple[Integers, Integers, Integers, Integers, NDArray[np.bool_]]:
        return self.stage, self.previous_stage, self.elapsed_s, self.waited_s, self.action_mask
