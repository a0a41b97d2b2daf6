"""Turning trips, flows and distributions into single routed vehicles, which is duarouter's work."""

import math
import random
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from greenband.errors import UserError
from greenband.scenarios import demand
from greenband.scenarios.demand import DEPARTURE, Demand, Route, Stop, VehicleType
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.limits import MAX_VEHICLES, check_limit
from greenband.scenarios.network import Network
from greenband.scenarios.tools import run_tool
from greenband.scenarios.xml_files import seconds

_DEFAULT_TYPE = "DEFAULT_VEHTYPE"
_MAX_DRAWS = 8
_VEHICLES_WORTH_DRAWING = 16_000  # in all; a large demand differs little from one draw to the next
_DAY_S = 86_400.0  # how long a flow without an end lasts
_ROUTER_OPTIONS = ("net-file", "route-files", "additional-files", "begin", "end", "junction-taz", "scale")

_PACES_MPS = {"bicycle": 20 / 3.6, "scooter": 20 / 3.6}  # defaults of desiredMaxSpeed, which libsumo does not tell

_LANES = {"first": demand.LANE_FIRST, "random": demand.LANE_RANDOM, "best": demand.LANE_BEST}
_LANES |= {"free": demand.LANE_FREE, "allowed": demand.LANE_FREE, "best_prob": demand.LANE_BEST_PROBABLE}
_POSITIONS = {"random": demand.POSITION_RANDOM, "random_free": demand.POSITION_RANDOM, "last": demand.POSITION_LAST}
_SPEEDS = {"max": demand.SPEED_MAX, "desired": demand.SPEED_DESIRED, "speedLimit": demand.SPEED_LIMIT}
_SPEEDS |= {"random": demand.SPEED_RANDOM}


def route_vehicles(files: ScenarioFiles, elements: Sequence[ET.Element], folder: Path) -> list[Path]:
    """Have duarouter list every vehicle: once, or several times where the files leave something to chance."""
    begin_s, end_s = seconds(files.options.get("begin", "0")), seconds(files.options.get("end", "-1"))
    expected = sum(_expected_vehicles(element, begin_s, end_s) for element in elements)
    if not expected:
        raise UserError(f"no vehicle departs between the scenario's begin ({begin_s:g} s) and its end")
    check_limit(expected * float(files.options.get("scale", 1)), MAX_VEHICLES, "vehicles")
    draws = int(np.clip(_VEHICLES_WORTH_DRAWING // (expected + 1), 1, _MAX_DRAWS))
    options = [f"--{key}={value}" for key, value in files.options.items() if key in _ROUTER_OPTIONS and value]
    options += [f"--ignore-errors={files.options.get('ignore-route-errors', 'false')}", "--xml-validation=never"]
    options += ["--skip-new-routes", "--unsorted-input", "--alternatives-output=NUL", "--no-warnings"]
    outputs = [folder / f"draw-{seed}.xml" for seed in range(draws if any(map(_is_random, elements)) else 1)]
    for seed, output in enumerate(outputs):
        run_tool("duarouter", *options, "--xml-validation.routes=never", "--seed", seed, "-o", output, folder=folder)
    return outputs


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
            edges = tuple(network.edge_index[edge] for edge in element.findall("route")[0].attrib["edges"].split())
            stops = tuple(filter(None, (_stop(stop, network, facts["stops"]) for stop in element.iter("stop"))))
            first_m, last_m = (network.lanes[network.edges[edges[end]].lanes[0]].length_m for end in (0, -1))
            lane, speed = element.get("departLane", default_lane), element.get("departSpeed", default_speed)
            position = element.get("departPos", "base")
            rows.append(
                (
                    seconds(element.attrib["depart"]),
                    routes.setdefault(Route(edges, types[kind].vehicle_class, stops), len(routes)),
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


def _stop(element: ET.Element, network: Network, bus_stops: Mapping[str, Any]) -> Stop | None:
    place = element.get("busStop") or element.get("trainStop")
    if place:
        lane_id, start_m, end_m = bus_stops[place]
        lane = network.lane_index[lane_id]
    elif "lane" in element.attrib or "edge" in element.attrib:
        lane = network.lane_index[element.get("lane") or f"{element.attrib['edge']}_0"]
        length_m = network.lanes[lane].length_m
        start_m = end_m = _position_m(element.get("endPos", "max"), length_m, length_m)
    else:
        return None
    duration_s, until_s = (seconds(element.get(key, "0")) for key in ("duration", "until"))
    return Stop(lane, start_m, end_m, duration_s, until_s, element.get("parking", "").lower() in {"true", "1"})


def _expected_vehicles(element: ET.Element, begin_s: float, end_s: float) -> float:
    if element.tag in {"vehicle", "trip", "person"}:
        depart = element.get("depart", "begin")
        return float(depart[0].isalpha() or begin_s <= seconds(depart) < (end_s if end_s >= 0 else math.inf))
    if element.tag not in {"flow", "personFlow"}:
        return 0.0
    start_s = max(seconds(element.get("begin", "0").replace("triggered", "0")), begin_s)
    stop_s = seconds(element.attrib["end"]) if "end" in element.attrib else max(end_s, start_s + _DAY_S)
    if "number" in element.attrib:
        return float(element.attrib["number"])
    period = element.get("period", "")
    per_hour = float(element.get("vehsPerHour") or element.get("perHour") or element.get("personsPerHour") or 0)
    per_s = per_hour / 3600 + float(element.get("probability", 0))
    if period:
        per_s = float(period[4:-1]) if period.startswith("exp(") else 1 / max(seconds(period), 1e-3)
    return per_s * max((stop_s if end_s < 0 else min(stop_s, end_s)) - start_s, 0)


def _is_random(element: ET.Element) -> bool:
    by_chance = "probability" in element.attrib or element.get("period", "").startswith("exp(")
    return by_chance or element.tag.endswith("Distribution")


def _is_self_routed(element: ET.Element) -> bool:
    return element.tag in {"trip", "flow"} and {"from", "to"} <= set(element.attrib) and "via" not in element.attrib
