"""A SUMO world that keeps footage for the report. Only the server's process imports this module."""

import math
from array import array
from typing import Any

from greenband.sim.sumo.world import World

_LOOK_EVERY_S = 5.0
_SIGHTINGS_PER_DOUBLING = 2_000_000  # looks grow rarer in a very large run, which bounds the memory
_MOST_FILMED = 400_000  # sightings; the film ends early past this


class FilmedWorld(World):
    """It looks at every vehicle now and then, and every second while it films. Looking changes nothing."""

    _next_look_s = math.inf

    def reset(self, *arguments: Any) -> None:
        super().reset(*arguments)
        self._next_look_s = math.inf

    def record(self, lights: list[str], film_from_s: float, film_to_s: float) -> None:
        self._filmed_lights, self._film_from_s, self._film_to_s = lights, film_from_s, film_to_s
        self._next_look_s = self._time_s + 1
        self._looks: list[tuple[float, int]] = []
        self._states: list[str] = []
        self._filmed = 0
        self._sightings: list[array[Any]] = [array(code) for code in "iiifff"]
        self._leg_of: dict[tuple[str, str], int] = {}  # by vehicle and route: rerouting starts a new leg
        self._legs: list[tuple[int, int]] = []  # the vehicle's number, and what to add to its route index
        self._number_of: dict[str, int] = {}
        self._routes: list[tuple[int, ...]] = []
        self._vehicles: list[tuple[float, float, float]] = []

    def footage(self) -> tuple[Any, ...]:
        """See `Footage`. Vehicles that never got in have a route and no sighting."""
        for name in self.sumo.simulation_getPendingVehicles():
            self._enrol(name, "")
        return self._looks, self._sightings, self._legs, self._routes, self._vehicles, self._states, self._film_from_s

    def _run_until(self, time_s: float) -> None:
        while self._next_look_s <= min(time_s, self._end_s):
            super()._run_until(self._next_look_s)
            self._look()
        super()._run_until(time_s)

    def _look(self) -> None:
        sumo, now_s = self.sumo, self._time_s
        names = sumo.vehicle_getIDList()
        keys = zip(names, map(sumo.vehicle_getRouteID, names), strict=True)
        legs, lanes, *measures = self._sightings
        legs.extend(self._leg_of[key] if key in self._leg_of else self._enrol(*key) for key in keys)
        lanes.extend(map(self._lane_index.__getitem__, map(sumo.vehicle_getLaneID, names)))
        for column, measure in zip(measures, ("RouteIndex", "LanePosition", "WaitingTime", "TimeLoss"), strict=True):
            column.extend(map(getattr(sumo, f"vehicle_get{measure}"), names))
        self._looks.append((now_s, len(names)))

        if self._film_from_s <= now_s < self._film_to_s and self._filmed < _MOST_FILMED:
            self._states.append("".join(map(sumo.trafficlight_getRedYellowGreenState, self._filmed_lights)))
            self._filmed += len(names)
            pause_s = 1.0
        else:
            pause_s = _LOOK_EVERY_S * 2 ** (len(legs) // _SIGHTINGS_PER_DOUBLING)
        musts_s = (time_s for time_s in (self._film_from_s, self._end_s) if time_s > now_s)
        self._next_look_s = min((now_s + pause_s, *musts_s))

    def _enrol(self, name: str, route_id: str) -> int:
        sumo, shift = self.sumo, 0
        number = self._number_of.setdefault(name, len(self._number_of))
        route = tuple(map(self._edge_index.__getitem__, sumo.vehicle_getRoute(name)))
        if number < len(self._routes):
            self._routes[number], shift = _spliced(self._routes[number], route, sumo.vehicle_getRouteIndex(name))
        else:
            driven_m = max(sumo.vehicle_getDistance(name), 0)
            self._vehicles.append((sumo.vehicle_getLength(name), sumo.vehicle_getDepartDelay(name), driven_m))
            self._routes.append(route)
        self._legs.append((number, shift))
        return self._leg_of.setdefault((name, route_id), len(self._legs) - 1)


def _spliced(old: tuple[int, ...], new: tuple[int, ...], reached: int) -> tuple[tuple[int, ...], int]:
    """The old route as far as it was driven, then the new one; and by how much that moves the new one's indices."""
    for index in range(reached, -1, -1):
        if new[index] in old:
            shift = min((at - index for at, edge in enumerate(old) if edge == new[index]), key=abs)
            return old[: index + shift] + new[index:], shift
    return old + new, len(old)
