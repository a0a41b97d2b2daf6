"""From a request's readings to the vehicles that the detectors see, with each junction's faults."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.lights import Light
from greenband.scenarios.scenario import Scenario
from greenband.serving.signals.messages import Fault, Readings, Vehicles
from greenband.sim.detectors.catchments import nearest_lights
from greenband.sim.engine import Episode
from greenband.sim.sensed import SENSED

_STALE_S = 3
_MOST_MPS, _MOST_MPS2, _MOST_STANDING_S = 70, 50, 7 * 24 * 3600
_OVERHANG_M = 5  # by how much a position may miss its lane
_NOBODY = Vehicles(lane=[], position_m=[], speed_mps=[], standing_s=[])


class FedEngine:
    """As much of `Engine` as observing needs, for one world that lies outside: the street, or a client's simulator."""

    def __init__(self, scenario: Scenario, worlds: int, controlled: Sequence[Light], cpus: int) -> None:
        self.scenario, self.worlds = scenario, worlds
        self.done = np.zeros(1, np.bool_)
        self.backlog = np.zeros((1, len(scenario.network.edges)), np.int32)
        self.feed(scenario.begin_s, np.zeros(0, SENSED))

    def feed(self, time_s: float, vehicles: NDArray[np.void]) -> None:
        self.time_s, self.vehicles = np.array([time_s]), vehicles[None]
        self.slots_used = np.array([len(vehicles)], np.int32)

    def reset(self, world: int, episode: Episode) -> None:
        """The traffic out there goes on."""


class Screen:
    """A lane's readings are those of the junction that it leads to, or else of the one that it comes from."""

    def __init__(self, scenario: Scenario, lights: Sequence[Light], decision_s: int) -> None:
        network = scenario.network
        self._scenario, self._stale_s = scenario, max(_STALE_S, decision_s)
        self._agents = {light.id: agent for agent, light in enumerate(lights)}
        self._widths = {light.id: len(light.signals) for light in lights}
        self._lanes = network.lane_index | {"": -1}
        ahead, behind = (nearest_lights(network, lights, direction) for direction in (True, False))
        # The last entries stand for no lane.
        self._owners = np.append(np.where(ahead >= 0, ahead, behind), -1)
        self._lengths_m = np.array([*(lane.length_m for lane in network.lanes), np.inf])

    def __call__(self, readings: Readings) -> tuple[NDArray[np.void], dict[int, Fault]]:
        """The vehicles that can be believed, in the order in which they came, and the faults by agent."""
        for field, named in (("measured_s", readings.measured_s or {}), ("showing", readings.showing)):
            for light in named.keys() - self._agents.keys():
                raise UserError(f"{field}: no light {light[:60]!r} is controlled here")
        for light, state in readings.showing.items():
            if state and len(state) != self._widths[light]:
                raise UserError(f"showing: {light} has {counted(self._widths[light], 'signal')}, not {len(state)}")
        vehicles, impossible = self._records(readings.vehicles or _NOBODY)
        owners = self._owners[vehicles["lane"]]
        faults: dict[int, Fault] = {agent: "impossible" for agent in owners[impossible].tolist() if agent >= 0}
        faults |= self._untimely(readings)
        return vehicles[~(impossible | np.isin(owners, list(faults))) if faults else ~impossible], faults

    def _records(self, given: Vehicles) -> tuple[NDArray[np.void], NDArray[np.bool_]]:
        try:
            lanes = np.fromiter(map(self._lanes.__getitem__, given.lane), np.int32, len(given.lane))
        except KeyError as error:
            raise UserError(f"vehicles.lane: {self._scenario.name} has no lane {error.args[0][:60]!r}") from None
        lengths_m = self._lengths_m[lanes]
        impossible = np.bincount(lanes + 1)[lanes + 1] > lengths_m + 4  # more than one vehicle to a metre
        vehicles = np.zeros(len(lanes), SENSED)
        vehicles["lane"] = lanes
        for name, least, most in (
            ("position_m", -_OVERHANG_M, lengths_m + _OVERHANG_M),
            ("speed_mps", 0, _MOST_MPS),
            ("standing_s", 0, _MOST_STANDING_S),
            ("accel_mps2", -_MOST_MPS2, _MOST_MPS2),
        ):
            if column := getattr(given, name):
                values = np.array(column, np.float64)
                possible = (values >= least) & (values <= most) & (lanes >= 0)
                vehicles[name] = np.where(possible, values, 0)
                impossible |= ~possible
        return vehicles, impossible

    def _untimely(self, readings: Readings) -> dict[int, Fault]:
        if readings.vehicles is None:
            return dict.fromkeys(self._agents.values(), "missing")
        faults: dict[int, Fault] = {}
        for light, agent in self._agents.items() if readings.measured_s is not None else ():
            if (measured_s := (readings.measured_s or {}).get(light)) is None:
                faults[agent] = "missing"
            elif abs(age_s := readings.time_s - measured_s) > self._stale_s:
                faults[agent] = "stale" if age_s > 0 else "impossible"
        return faults
