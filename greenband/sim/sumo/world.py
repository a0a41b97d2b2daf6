"""One libsumo simulation. Only the server's process imports this module."""

from array import array
from collections import Counter
from typing import Any

from libsumo import _libsumo as native  # the same calls without a layer of Python, for the ones made per vehicle
from libsumo import simulation, trafficlight

Readings = tuple[float, list["array[Any]"], dict[int, int]]


class World:
    def __init__(self, lanes: list[str], edges: list[str], lights: dict[str, slice], gridlock_s: float) -> None:
        self._lane_index = {lane: index for index, lane in enumerate(lanes)} | {"": -1}  # parked vehicles have none
        self._edge_index = {edge: index for index, edge in enumerate(edges)}
        self._lights = lights
        self._gridlock_s = gridlock_s

    def reset(self, options: list[str], end_s: float) -> None:
        if simulation.isLoaded():
            simulation.close()
        simulation.start(["sumo", *options])
        self._time_s, self._end_s = simulation.getTime(), end_s
        self._shown: dict[str, bytes] = {}
        self._origins: dict[str, int] = {}
        self._gridlock = False
        self._next_check_s = self._time_s + self._gridlock_s

    def advance(self, seconds: list[bytes]) -> Readings:
        for signals in seconds:
            for light, part in self._lights.items():
                if self._shown.get(light) != signals[part]:
                    self._shown[light] = signals[part]
                    trafficlight.setRedYellowGreenState(light, signals[part].decode())
            self._run_until(self._time_s + 1)
        return self._read()

    def finish(self) -> Readings:
        self._run_until(self._end_s)
        return self._read()

    def close(self) -> bool:
        """Write the outputs, and say whether there was a gridlock."""
        simulation.close()
        return self._gridlock

    def _run_until(self, time_s: float) -> None:
        time_s = min(time_s, self._end_s)
        while self._time_s < time_s:
            self._time_s = min(time_s, self._next_check_s)
            native.simulation_step(self._time_s)
            if self._time_s >= self._next_check_s:  # nobody can have stood for long enough any sooner
                longest_s = max(map(native.vehicle_getWaitingTime, native.vehicle_getIDList()), default=0.0)
                self._gridlock = longest_s >= self._gridlock_s
                self._next_check_s += float("inf") if self._gridlock else max(int(self._gridlock_s - longest_s), 1)

    def _read(self) -> Readings:
        names = native.vehicle_getIDList()
        measures = (
            native.vehicle_getLanePosition,
            native.vehicle_getSpeed,
            native.vehicle_getAcceleration,
            native.vehicle_getWaitingTime,
        )
        lanes = array("i", map(self._lane_index.__getitem__, map(native.vehicle_getLaneID, names)))
        self._origins = {
            name: self._origins[name] if name in self._origins else self._edge_index[native.vehicle_getRoute(name)[0]]
            for name in simulation.getPendingVehicles()
        }
        columns: list[array[Any]] = [lanes, *(array("f", map(measure, names)) for measure in measures)]
        return self._time_s, columns, Counter(self._origins.values())
