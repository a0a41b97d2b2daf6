"""A scenario's streets, as much as the report draws of them."""

import math
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from greenband.scenarios.network import Point
from greenband.scenarios.scenario import Scenario
from greenband.scenarios.turns import TURNS
from greenband.sim.recording.corridors import find_corridors
from greenband.sim.recording.movements import Movements
from greenband.sim.recording.packing import pack
from greenband.sim.recording.service import AFTER_M, BEFORE_M

_ROAD, _INSIDE_JUNCTION, _FOOTWAY, _HIDDEN = range(4)
_KINDS = {"normal": _ROAD, "internal": _INSIDE_JUNCTION, "crossing": _FOOTWAY}
_BOUNDS = ("Eastbound", "Northbound", "Westbound", "Southbound")


def describe_layout(scenario: Scenario) -> dict[str, Any]:
    network, movements = scenario.network, Movements(scenario)
    net = ET.fromstring(scenario.files.contents[scenario.files.names("net-file")[0]])  # for what no engine needs
    streets = {edge.attrib["id"]: edge.attrib["name"] for edge in net.iter("edge") if "name" in edge.attrib}
    first_signal = {light.id: light.signals.start for light in scenario.lights}
    heads: dict[int, list[int]] = {}  # by lane, from the kerb inwards
    signals: dict[tuple[int, int], list[int]] = {}  # by the edges of a movement
    for _, from_edge, to_edge in movements.all:
        for each in network.turns[from_edge, to_edge]:
            if each.light in first_signal:
                signals.setdefault((from_edge, to_edge), []).append(first_signal[each.light] + each.signal)
                heads.setdefault(each.from_lane, []).append(first_signal[each.light] + each.signal)
    approaches: list[set[int]] = [set() for _ in scenario.lights]
    for movement in movements.all:
        approaches[movement.light].add(movement.from_edge)

    def road(edge: int) -> str:
        return streets.get(network.edges[edge].id) or network.edges[edge].id

    return {
        "before_m": BEFORE_M,
        "after_m": AFTER_M,
        "lanes": _lanes(scenario),
        "junctions": _shapes([_points(each.attrib["shape"]) for each in net.iterfind("junction[@shape]")]),
        "heads": [[lane, sorted(own)] for lane, own in heads.items()],
        "lights": [
            _light(scenario, light.id, sorted(edges), streets)
            for light, edges in zip(scenario.lights, approaches, strict=True)
        ],
        "movements": [
            {
                "light": light,
                "bound": _bound(*_shape(scenario, from_edge)[-2:]),
                "turn": TURNS.get(network.turns[from_edge, to_edge][0].direction, ""),
                "from": road(from_edge),
                "to": road(to_edge),
            }
            for light, from_edge, to_edge in movements.all
        ],
        "corridors": [
            _corridor(scenario, movements, edges, signals) for edges in find_corridors(movements, scenario.demand)
        ],
    }


def _lanes(scenario: Scenario) -> dict[str, str]:
    lanes, edges = scenario.network.lanes, scenario.network.edges
    kinds = [_KINDS.get(edges[lane.edge].function, _HIDDEN) for lane in lanes]
    on_foot = [
        kind == _ROAD and lane.classes <= {"pedestrian", "ignoring"} for kind, lane in zip(kinds, lanes, strict=True)
    ]
    return {
        "kind": pack(np.where(on_foot, _FOOTWAY, kinds)),
        "length_dm": pack([10 * lane.length_m for lane in lanes]),
        "width_dm": pack([10 * lane.width_m for lane in lanes]),
        **_shapes([lane.shape for lane in lanes]),
    }


def _shapes(shapes: Sequence[Sequence[Sequence[float]]]) -> dict[str, str]:
    x_m, y_m = np.reshape([point[:2] for shape in shapes for point in shape], (-1, 2)).T
    return {"points": pack(list(map(len, shapes))), "x_dm": pack(10 * x_m), "y_dm": pack(10 * y_m)}


def _points(text: str) -> list[list[float]]:
    return [list(map(float, point.split(","))) for point in text.split()]


def _light(scenario: Scenario, name: str, approaches: Sequence[int], streets: Mapping[str, str]) -> dict[str, Any]:
    ends = [_shape(scenario, edge)[-1] for edge in approaches]
    names = Counter(filter(None, (streets.get(scenario.network.edges[edge].id) for edge in approaches)))
    return {
        "id": name,
        "streets": " / ".join(street for street, _ in names.most_common(2)),
        "at_m": np.mean(ends, axis=0).round(1).tolist() if ends else None,
    }


def _corridor(
    scenario: Scenario, movements: Movements, edges: Sequence[int], signals: Mapping[tuple[int, int], list[int]]
) -> dict[str, Any]:
    network, course = scenario.network, movements.along(edges)
    start_m, free_s = {}, [0.0]  # of each lane; the time to each edge at the speed limits
    for index, turn in enumerate(pairwise((*edges, -1))):
        own = network.edges[turn[0]].lanes
        for lane in (*own, *(lane for each in network.turns.get(turn, ()) for lane in each.via)):
            start_m[lane] = round(course.starts_m[index] + float(movements.lane_start_m[lane]), 1)
        limit_mps = max(network.lanes[lane].speed_mps for lane in own)
        free_s.append(free_s[-1] + (course.starts_m[index + 1] - course.starts_m[index]) / max(limit_mps, 1))
    return {
        "bound": _bound(_shape(scenario, edges[0])[-2], _shape(scenario, edges[-2])[-1]),
        "length_m": course.starts_m[-1],
        "lane_starts_m": list(start_m.items()),
        "stops": [
            {
                "light": movements.all[movement].light,
                "at_m": round(stop_m, 1),
                "free_s": round(float(np.interp(stop_m, course.starts_m, free_s)), 1),
                "signals": signals[edges[index], edges[index + 1]],
            }
            for movement, index, stop_m in course.passings
        ],
    }


def _shape(scenario: Scenario, edge: int) -> tuple[Point, ...]:
    return scenario.network.lanes[scenario.network.edges[edge].lanes[-1]].shape


def _bound(start: Point, end: Point) -> str:
    return _BOUNDS[round(math.atan2(end[1] - start[1], end[0] - start[0]) / (math.pi / 2)) % 4]
