"""Five measures of efficiency and fairness (Robinson-Mosher and Egner), taken from any engine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.jit import kernel
from greenband.scenarios.lights import Light
from greenband.sim.detectors.catchments import nearest_lights
from greenband.sim.detectors.zones import APPROACH, find_zones
from greenband.sim.engine import Engine, Episode
from greenband.sim.outcome import Outcome
from greenband.sim.sensed import STOPPED_MPS

KEY_ROUTES = 8  # the busiest pairs of origin and destination
RANGE_M = 200.0  # within this distance of a stop line, a vehicle is under that light's control
SPEED_CHANGE_MPS2 = 1.3  # SUMO's default driver dawdles by up to this much, which is neither braking nor pulling away

_PASSED, _WAITING_S, _CHANGING_S = range(3)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeteredOutcome(Outcome):
    """The dictionaries are by light id, as `throughput`, the fifth metric, is."""

    key_route_time_s: float
    mean_speed_mps: float
    wait_disparity_s: dict[str, float] = field(repr=False)  # its longest mean wait by direction, less its shortest
    speed_change_s: dict[str, float] = field(repr=False)  # spent accelerating or braking, per vehicle
    total_delay_s: dict[str, float] = field(repr=False)  # lost on the way to it, or waiting to set out for it

    def figures(self) -> dict[str, Any]:
        local = {name: getattr(self, name) for name in ("throughput", "wait_disparity_s", "speed_change_s")}
        by_light = {light: {name: round(local[name][light], 3) for name in local} for light in self.speed_change_s}
        means = {name: np.mean([each[name] for each in by_light.values()]) for name in local}
        for light, figures in by_light.items():
            figures["total_delay_s"] = round(self.total_delay_s[light], 1)
        overall = {"key_route_time_s": self.key_route_time_s, "mean_speed_mps": self.mean_speed_mps, **means}
        return {**super().figures(), **{name: round(float(x), 3) for name, x in overall.items()}, "lights": by_light}


class MeteredEngine:
    """An `Engine` around another. It looks at the vehicles every second, and its outcomes carry the five metrics."""

    def __init__(self, engine: Engine, lights: Sequence[Light]) -> None:
        self._engine, self._lights = engine, lights
        network, demand = engine.scenario.network, engine.scenario.demand
        self._zones = find_zones(network, lights, RANGE_M)
        stop_lanes = [network.lanes[lane] for lane in self._zones.approach_lanes]
        self._directions = np.array([lane.edge for lane in stop_lanes], dtype=np.int64)  # [approach]
        self._lengths_m = np.array([max(lane.length_m, 0.1) for lane in stop_lanes])
        self._totals = np.zeros((engine.worlds, len(stop_lanes), 3))
        self._limits_mps = np.array([lane.speed_mps for lane in network.lanes])
        self._lost_s = np.zeros((engine.worlds, len(network.lanes)))
        self._kept_out_s = np.zeros((engine.worlds, len(network.edges)))
        lane_lights = nearest_lights(network, lights)
        self._charged = np.array([*lane_lights, *(lane_lights[edge.lanes].max() for edge in network.edges)])
        routes = [demand.routes[index].edges for index in np.concatenate(demand.draws)["route"]]
        self._key_routes = [ends for ends, _ in Counter((r[0], r[-1]) for r in routes).most_common(KEY_ROUTES)]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def reset(self, world: int, episode: Episode) -> None:
        self._engine.reset(world, episode)
        self._totals[world] = self._lost_s[world] = self._kept_out_s[world] = 0

    def advance(self, lights: NDArray[np.uint8], accelerations: NDArray[np.float32] | None = None) -> None:
        """Accelerations hold for the first second only, after which vehicles may be in other slots."""
        engine, zones = self._engine, self._zones
        for second in range(lights.shape[1]):
            running = ~engine.done
            engine.advance(np.ascontiguousarray(lights[:, second : second + 1]), None if second else accelerations)
            layout = zones.covers, zones.first_cover, zones.approach_lanes, self._lengths_m, self._limits_mps
            _add_second(engine.vehicles, engine.slots_used * running, *layout, self._totals, self._lost_s)
            self._kept_out_s += engine.backlog * running[:, None]

    def finish(self) -> None:
        """For an engine that controls no light."""
        unread = np.zeros((self.worlds, 1, self.scenario.signal_count), dtype=np.uint8)
        while not self.done.all():
            self.advance(unread)

    def outcome(self, world: int) -> MeteredOutcome:
        plain = self._engine.outcome(world)
        disparity_s, speed_change_s = {}, {}
        for index, light in enumerate(self._lights):
            own = slice(*self._zones.first_approach[index : index + 2])
            _, direction = np.unique(self._directions[own], return_inverse=True)
            passed, waiting_s, changing_s = (np.bincount(direction, column) for column in self._totals[world, own].T)
            waits_s = (waiting_s / np.maximum(passed, 1))[passed + waiting_s > 0]
            disparity_s[light.id] = float(np.ptp(waits_s)) if len(waits_s) else 0.0
            speed_change_s[light.id] = float(changing_s.sum() / max(passed.sum(), 1))
        lost_s = np.concatenate([self._lost_s[world], self._kept_out_s[world]])
        delays_s = np.bincount(self._charged + 1, lost_s, len(self._lights) + 1)[1:].tolist()
        return MeteredOutcome(
            **vars(plain),
            key_route_time_s=self._key_route_time_s(plain.trips),
            mean_speed_mps=float(plain.trips["distance_m"].sum() / max(plain.trips["duration_s"].sum(), 1)),
            wait_disparity_s=disparity_s,
            speed_change_s=speed_change_s,
            total_delay_s={light.id: delay_s for light, delay_s in zip(self._lights, delays_s, strict=True)},
        )

    def _key_route_time_s(self, trips: NDArray[np.void]) -> float:
        """The mean over key routes. One that nobody finished counts as the longest that any trip took."""
        times_s = trips["duration_s"] + trips["depart_delay_s"]
        finished = [(trips["origin"] == first) & (trips["destination"] == last) for first, last in self._key_routes]
        return float(np.mean([times_s[own].mean() if own.any() else times_s.max(initial=0) for own in finished]))


@kernel
def _add_second(
    vehicles: NDArray[np.void],
    slots_used: NDArray[np.int32],
    covers: NDArray[np.void],
    first_cover: NDArray[np.int32],
    stop_lanes: NDArray[np.int32],
    lengths_m: NDArray[np.float64],
    limits_mps: NDArray[np.float64],
    totals: NDArray[np.float64],
    lost_s: NDArray[np.float64],
) -> None:
    for world in range(len(vehicles)):
        for slot in range(slots_used[world]):
            vehicle = vehicles[world, slot]
            lane = vehicle["lane"]
            if lane < 0:
                continue
            lost_s[world, lane] += max(0.0, 1 - vehicle["speed_mps"] / limits_mps[lane])
            for index in range(first_cover[lane], first_cover[lane + 1]):
                cover = covers[index]
                if cover["kind"] != APPROACH:
                    continue
                zone = cover["zone"]
                if lane == stop_lanes[zone]:  # vehicles have no names here, so count them by the distance driven
                    totals[world, zone, _PASSED] += vehicle["speed_mps"] / lengths_m[zone]
                if cover["offset_m"] - vehicle["position_m"] <= RANGE_M:
                    totals[world, zone, _WAITING_S] += cover["weight"] * (vehicle["speed_mps"] < STOPPED_MPS)
                    totals[world, zone, _CHANGING_S] += cover["weight"] * (
                        abs(vehicle["accel_mps2"]) > SPEED_CHANGE_MPS2
                    )
