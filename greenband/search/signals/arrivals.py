"""How much traffic the routes bring to each signal, and from which signal before it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.scenario import Scenario

_SHARE_OF_LIMIT = 0.85  # the speed of a platoon that has just started

# Vehicles that pass one light's signal and then another's. Lights count within those given, signals within a light.
PLATOON = np.dtype(
    [
        ("from_light", np.int64),
        ("from_signal", np.int64),
        ("to_light", np.int64),
        ("to_signal", np.int64),
        ("flow_vph", np.float64),
        ("travel_s", np.float64),
    ]
)


@dataclass(frozen=True, eq=False)
class Arrivals:
    flows_vph: list[NDArray[np.float64]]  # [light][lane, signal], for the lanes that end at the light
    platoons: NDArray[np.void]  # PLATOON


def count_arrivals(scenario: Scenario, lights: Sequence[Light], demand_scale: float) -> Arrivals:
    network, demand = scenario.network, scenario.demand
    departures = np.concatenate(demand.draws)
    hours = max(np.ptp(departures["time_s"]), 60.0) / 3600 * len(demand.draws) / demand_scale
    light_index = {light.id: index for index, light in enumerate(lights)}

    flows_vph: list[dict[int, NDArray[np.float64]]] = [{} for _ in lights]
    platoons: dict[tuple[int, ...], NDArray[np.float64]] = defaultdict(lambda: np.zeros(2))
    for index, count in Counter(departures["route"].tolist()).items():
        route, flow_vph, travel_s = demand.routes[index], count / hours, 0.0
        last: tuple[int, int] | None = None
        for pair in pairwise(route.edges):
            turn = network.turns.get(pair, ())
            usable = [each for each in turn if route.vehicle_class in network.lanes[each.from_lane].classes]
            if not usable:
                continue
            lane = network.lanes[usable[0].from_lane]
            travel_s += lane.length_m / (lane.speed_mps * _SHARE_OF_LIMIT)
            if (light := light_index.get(usable[0].light)) is not None:
                for each in (each for each in usable if each.signal >= 0):
                    row = flows_vph[light].setdefault(each.from_lane, np.zeros(len(lights[light].signals)))
                    row[each.signal] += flow_vph / len(usable)
                if last is not None and last[0] != light:
                    platoons[*last, light, usable[0].signal] += flow_vph, flow_vph * travel_s
                last, travel_s = (light, usable[0].signal), 0.0
            inside = [network.lanes[via] for via in usable[0].via]
            travel_s += sum(via.length_m / (via.speed_mps * _SHARE_OF_LIMIT) for via in inside)
    return Arrivals(
        [np.reshape([*rows.values()], (-1, len(light.signals))) for rows, light in zip(flows_vph, lights, strict=True)],
        np.array([(*key, flow, total_s / flow) for key, (flow, total_s) in platoons.items()], PLATOON),
    )
