"""One libsumo simulation. Only the server's process imports this module."""

import math
from array import array
from collections import Counter
from typing import Any

from libsumo import _libsumo

Readings = tuple[float, list["array[Any]"], dict[int, int]]

# SUMO's speed mode and lane-change mode: its defaults, and no checks with only the changes that the route needs.
_OWN_MODES, _COMMANDED_MODES = (31, 1621), (0, 513)


class World:
    sumo: Any = _libsumo  # the same calls as libsumo's, without a layer of Python

    def __init__(self, lanes: list[str], edges: list[str], lights: dict[str, slice], gridlock_s: float) -> None:
        self._lane_index = {lane: index for index, lane in enumerate(lanes)} | {"": -1}  # parked vehicles have none
        self._edge_index = {edge: index for index, edge in enumerate(edges)}
        self._lights = lights
        self._gridlock_s = gridlock_s

    def reset(self, options: list[str], end_s: float) -> None:
        if self.sumo.simulation_isLoaded():
            self.sumo.simulation_close()
        self.sumo.simulation_start(["sumo", *options])
        self._time_s, self._end_s = self.sumo.simulation_getTime(), end_s
        self._shown: dict[str, bytes] = {}
        self._origins: dict[str, int] = {}
        self._names: tuple[str, ...] = ()  # of the vehicles last read
        self._commanded: set[str] = set()
        self._gridlock = False
        self._next_check_s = self._time_s + self._gridlock_s

    def advance(self, seconds: list[bytes], accelerations: list[float]) -> Readings:
        if accelerations or self._commanded:
            self._command(accelerations, len(seconds))
        for signals in seconds:
            for light, part in self._lights.items():
                if self._shown.get(light) != signals[part]:
                    self._shown[light] = signals[part]
                    self.sumo.trafficlight_setRedYellowGreenState(light, signals[part].decode())
            self._run_until(self._time_s + 1)
        return self._read()

    def numbers(self) -> "array[int]":
        return array("i", map(int, self._names))

    def finish(self) -> Readings:
        self._command([], 0)
        self._run_until(self._end_s)
        return self._read()

    def close(self) -> bool:
        """Write the outputs, and say whether there was a gridlock."""
        self.sumo.simulation_close()
        return self._gridlock

    def _command(self, accelerations: list[float], seconds: int) -> None:
        given = {name: each for name, each in zip(self._names, accelerations, strict=False) if not math.isnan(each)}
        for name in self._commanded.intersection(self._names).symmetric_difference(given):
            speed_mode, lane_mode = _COMMANDED_MODES if name in given else _OWN_MODES
            self.sumo.vehicle_setSpeedMode(name, speed_mode)
            self.sumo.vehicle_setLaneChangeMode(name, lane_mode)
            self.sumo.vehicle_setSpeed(name, -1)
        self._commanded, accelerate = set(given), self.sumo.vehicle_setAcceleration
        for name, acceleration in given.items():
            accelerate(name, acceleration, seconds)

    def _run_until(self, time_s: float) -> None:
        time_s = min(time_s, self._end_s)
        while self._time_s < time_s:
            self._time_s = min(time_s, self._next_check_s)
            self.sumo.simulation_step(self._time_s)
            if self._time_s >= self._next_check_s:  # nobody can have stood for long enough any sooner
                longest_s = max(map(self.sumo.vehicle_getWaitingTime, self.sumo.vehicle_getIDList()), default=0.0)
                self._gridlock = longest_s >= self._gridlock_s
                self._next_check_s += float("inf") if self._gridlock else max(int(self._gridlock_s - longest_s), 1)

    def _read(self) -> Readings:
        names = self._names = self.sumo.vehicle_getIDList()
        measures = (
            self.sumo.vehicle_getLanePosition,
            self.sumo.vehicle_getSpeed,
            self.sumo.vehicle_getAcceleration,
            self.sumo.vehicle_getWaitingTime,
        )
        lanes = array("i", map(self._lane_index.__getitem__, map(self.sumo.vehicle_getLaneID, names)))
        self._origins = {
            name: self._origins[name]
            if name in self._origins
            else self._edge_index[self.sumo.vehicle_getRoute(name)[0]]
            for name in self.sumo.simulation_getPendingVehicles()
        }
        columns: list[array[Any]] = [lanes, *(array("f", map(measure, names)) for measure in measures)]
        return self._time_s, columns, Counter(self._origins.values())
