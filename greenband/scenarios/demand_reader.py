"""Reading the vehicles that duarouter has listed."""

import random
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from greenband.scenarios import demand
from greenband.scenarios.demand import DEPARTURE, Demand, Route, Stop, VehicleType
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.network import Network
from greenband.scenarios.xml_files import seconds

_DEFAULT_TYPE = "DEFAULT_VEHTYPE"

_PACES_MPS = {"bicycle": 20 / 3.6, "scooter": 20 / 3.6}  # defaults of desiredMaxSpeed, which libsumo does not tell

_LANES = {"first": demand.LANE_FIRST, "random": demand.LANE_RANDOM, "best": demand.LANE_BEST}
_LANES |= {"free": demand.LANE_FREE, "allowed": demand.LANE_FREE, "best_prob": demand.LANE_BEST_PROBABLE}
_POSITIONS = {"random": demand.POSITION_RANDOM, "random_free": demand.POSITION_RANDOM, "last": demand.POSITION_LAST}
_SPEEDS = {"max": demand.SPEED_MAX, "desired": demand.SPEED_DESIRED, "speedLimit": demand.SPEED_LIMIT}
_SPEEDS |= {"random": demand.SPEED_RANDOM}


def read_demand(
    outputs: Sequence[Path], elements: Sequence[ET.Element], files: ScenarioFiles, network: Network, facts: Any
) -> Demand:
    """Read duarouter's lists. `facts` is what the probe printed."""
    paces = {each.get("id"): each.get("desiredMaxSpeed") for each in elements if each.tag == "vType"}
    types = tuple(
        VehicleType(**values, preferred_mps=float(paces.get(name) or _PACES_MPS.get(values["vehicle_class"], "inf")))
        for name, values in facts["types"].items()
    )
    type_index = {name: index for index, name in enumerate(facts["types"])}
    self_routed = {element.attrib["id"] for element in elements if _is_self_routed(element)}
    default_lane = files.options.get("default.departlane", "best_prob")
    default_speed = files.options.get("default.departspeed", "avg")
    default_types = _default_types(elements)
    routes: dict[Route, int] = {}
    draws = []
    walks_s: list[float] = []
    for output in outputs:
        rows, walks_s = [], []
        for element in _travellers(output):
            if element.tag == "person":
                walks_s.append(seconds(element.attrib["depart"]))
                continue
            name, kind = element.attrib["id"], type_index[element.get("type") or next(default_types)]
            route = _route(element, types[kind].vehicle_class, network, facts["stops"])
            edges = route.edges
            first_m, last_m = (network.lanes[network.edges[edges[end]].lanes[0]].length_m for end in (0, -1))
            lane, speed = element.get("departLane", default_lane), element.get("departSpeed", default_speed)
            position = element.get("departPos", "base")
            rows.append(
                (
                    seconds(element.attrib["depart"]),
                    routes.setdefault(route, len(routes)),
                    kind,
                    int(lane) if lane.isdigit() else _LANES[lane],
                    _position_m(position, first_m, _POSITIONS.get(position, demand.POSITION_BASE)),
                    _SPEEDS.get(speed, demand.SPEED_AVERAGE) if speed[0].isalpha() else float(speed),
                    _position_m(element.get("arrivalPos", "max"), last_m, last_m),
                    float(element.get("speedFactor", 0)),
                    name in self_routed or name.rpartition(".")[0] in self_routed,
                )
            )
        draw = np.array(rows, dtype=DEPARTURE)
        draws.append(draw[np.argsort(draw["time_s"], kind="stable")])
    last_s = max([0.0, *walks_s, *(float(draw["time_s"].max(initial=0)) for draw in draws)])
    return Demand(types, tuple(routes), tuple(draws), last_s, len(walks_s))


def _default_types(elements: Sequence[ET.Element]) -> Iterator[str]:
    """duarouter does not say which member it drew where a distribution stands in for the default type."""
    weights = {_DEFAULT_TYPE: 1.0}
    given = {each.get("id"): float(each.get("probability", 1)) for each in elements if each.tag == "vType"}
    for element in elements:
        if element.tag == "vTypeDistribution" and element.get("id") == _DEFAULT_TYPE:
            listed, shares = element.get("vTypes", "").split(), element.get("probabilities", "").split()
            weights = {name: given.get(name, 1.0) for name in (*listed, *(each.attrib["id"] for each in element))}
            weights |= {name: float(share) for name, share in zip(listed, shares, strict=False)}
    chance = random.Random(0)
    while True:
        yield from chance.choices(list(weights), list(weights.values()), k=1000)


def _travellers(path: Path) -> Iterator[ET.Element]:
    for _, element in ET.iterparse(path):
        if element.tag in {"vehicle", "person"}:
            if element.attrib["depart"][0].isdigit():  # the others wait for a passenger
                yield element
            element.clear()


def _position_m(text: str, length_m: float, keyword: float) -> float:
    if text[0].isalpha():
        return keyword
    return min(max(float(text) + (length_m if text.startswith("-") else 0.0), 0.0), length_m)


def _route(vehicle: ET.Element, vehicle_class: str, network: Network, bus_stops: Mapping[str, Any]) -> Route:
    edges = [network.edge_index[edge] for edge in vehicle.findall("route")[0].attrib["edges"].split()]
    first, last = vehicle.get("departEdge", ""), vehicle.get("arrivalEdge", "")
    edges = edges[int(first) if first.isdigit() else 0 : int(last) + 1 if last.isdigit() else None]
    halts = [stop for stop in vehicle.iter("stop") if not float(stop.get("speed", 0))]  # the rest are waypoints
    stops = filter(None, (_stop(halt, vehicle_class, network, bus_stops) for halt in halts))
    return Route(tuple(edges), vehicle_class, tuple(stop for stop in stops if network.lanes[stop.lane].edge in edges))


def _stop(element: ET.Element, vehicle_class: str, network: Network, bus_stops: Mapping[str, Any]) -> Stop | None:
    if place := element.get("busStop") or element.get("trainStop"):
        lane_id, start_m, end_m = bus_stops[place]
        lane = network.lane_index[lane_id]
    elif "lane" in element.attrib or "edge" in element.attrib:
        if "lane" in element.attrib:
            lane = network.lane_index[element.attrib["lane"]]
        else:
            own = network.edges[network.edge_index[element.attrib["edge"]]].lanes
            lane = next((each for each in own if vehicle_class in network.lanes[each].classes), own[0])
        length_m = network.lanes[lane].length_m
        start_m = end_m = _position_m(element.get("endPos", "max"), length_m, length_m)
    else:
        return None
    return Stop(lane, start_m, end_m, *(seconds(element.get(key, "0")) for key in ("duration", "until")))


def _is_self_routed(element: ET.Element) -> bool:
    return element.tag in {"trip", "flow"} and {"from", "to"} <= set(element.attrib) and "via" not in element.attrib
