"""Many cases side by side in one SUMO scenario, which costs one start of an engine and no run of SUMO's tools."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.demand import DEPARTURE, POSITION_BASE, SPEED_MAX, Demand, Route, VehicleType
from greenband.scenarios.eco import approach as car
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case, draw_arrivals
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.network_reader import read_network
from greenband.scenarios.programs import build_lights, read_program
from greenband.scenarios.scenario import Scenario

EMISSION_CLASS = "HBEFA4/PC_petrol_Euro-4"  # SUMO's default
_CLEARING_S = 1800  # with twice the window: time for the last queue to leave
_LANE_M, _SPACING_M = 3.2, 50
CAR_TYPE = VehicleType(
    "passenger", car.LENGTH_M, 1.8, car.MIN_GAP_M, 55.0, car.ACCEL_MPS2, car.DECEL_MPS2, car.EMERGENCY_MPS2,
    imperfection=0.0, headway_s=car.HEADWAY_S, speed_factor=1.0, speed_deviation=0.0, preferred_mps=math.inf, idm=True,
)  # fmt: skip
_OPTIONS = {
    "net-file": "approaches.net.xml",
    "route-files": "approaches.rou.xml",
    "xml-validation": "never",
    "xml-validation.routes": "never",
    "collision.action": "warn",  # rather than taking vehicles off the road, where they would emit nothing
    "device.emissions.probability": "1",
}


@dataclass(frozen=True, eq=False)
class Roads:
    """Case n has the edges 2n, up to its stop line, and 2n + 1. Vehicles are named by their row in `arrivals`."""

    cases: Sequence[Case]
    seed: int
    scenario: Scenario
    arrivals: NDArray[np.void]  # [vehicle] ARRIVAL, by time
    case_of: NDArray[np.int32]  # [vehicle]


def build_roads(cases: Sequence[Case], seed: int) -> Roads:
    drawn = [draw_arrivals(case, seed) for case in cases]
    order = np.argsort(np.concatenate([each["due_s"] for each in drawn]), kind="stable")
    arrivals = np.concatenate(drawn)[order]
    case_of = np.repeat(np.arange(len(cases), dtype=np.int32), list(map(len, drawn)))[order]

    departures = np.zeros(len(arrivals), DEPARTURE)
    departures["time_s"], departures["route"], departures["lane"] = arrivals["due_s"], case_of, arrivals["lane"]
    departures["position_m"], departures["speed_mps"] = POSITION_BASE, SPEED_MAX
    departures["arrival_m"] = np.array([case.approach.exit_m for case in cases])[case_of]
    departures["speed_factor"] = arrivals["speed_factor"]
    routes = tuple(Route((2 * number, 2 * number + 1), CAR_TYPE.vehicle_class) for number in range(len(cases)))
    demand = Demand((CAR_TYPE,), routes, (departures,), max(case.end_s for case in cases), people=0)

    parts = zip(*(_road(number, case.approach) for number, case in enumerate(cases)), strict=True)
    net = f'<net version="1.20">{_location(cases)}{"".join(map("".join, parts))}</net>'
    root = ET.fromstring(net)
    network = read_network(root)
    lights = build_lights(network, {logic.attrib["id"]: read_program(logic) for logic in root.findall("tlLogic")})
    contents = {_OPTIONS["net-file"]: net.encode(), _OPTIONS["route-files"]: _routes(len(cases), departures).encode()}
    end_s = max(3 * case.end_s - 2 * case.start_s for case in cases) + _CLEARING_S
    scenario = Scenario("approaches", 0.0, end_s, 1.0, network, lights, demand, ScenarioFiles(_OPTIONS, contents), ())
    return Roads(cases, seed, scenario, arrivals, case_of)


def _location(cases: Sequence[Case]) -> str:
    bounds = f"{-max(case.approach.length_m for case in cases)},0,200,{len(cases) * _SPACING_M}"
    return f'<location netOffset="0,0" convBoundary="{bounds}" origBoundary="{bounds}" projParameter="!"/>'


def _road(number: int, approach: Approach) -> tuple[str, str, str, str]:
    """Its edges, program, junctions and connections, which a network lists in that order. The line is at x = 0."""
    lanes, y, edges = range(approach.lanes), number * _SPACING_M, ""
    places_m = {"start": -approach.length_m, "line": 0.0, "end": approach.exit_m}
    for edge, source, target in (("in", "start", "line"), ("out", "line", "end")):
        edges += f'<edge id="{edge}{number}" from="{source}{number}" to="{target}{number}">'
        for lane in lanes:
            ends_m = places_m[source], places_m[target]
            shape = " ".join(f"{x:.2f},{y + lane * _LANE_M:.1f},{x * approach.slope:.3f}" for x in ends_m)
            edges += f'<lane id="{edge}{number}_{lane}" index="{lane}" speed="{approach.limit_mps}" '
            edges += f'length="{ends_m[1] - ends_m[0]}" shape="{shape}"/>'
        edges += "</edge>"

    times_s = {"G": approach.green_s, "y": approach.yellow_s, "r": approach.red_s}
    phases = "".join(f'<phase duration="{s}" state="{letter * len(lanes)}"/>' for letter, s in times_s.items())
    program = f'<tlLogic id="line{number}" type="static" programID="0" offset="{approach.offset_s}">{phases}</tlLogic>'

    junctions, no_foes = "", "0" * len(lanes)
    requests = "".join(f'<request index="{lane}" response="{no_foes}" foes="{no_foes}"/>' for lane in lanes)
    for (place, x), feeder in zip(places_m.items(), ("", "in", "out"), strict=True):
        incoming = " ".join(f"{feeder}{number}_{lane}" for lane in lanes if feeder)
        kind, rows = ("traffic_light", requests) if place == "line" else ("dead_end", "")
        junctions += f'<junction id="{place}{number}" type="{kind}" x="{x}" y="{y}" incLanes="{incoming}" '
        junctions += f'intLanes="" shape="{x},{y - 1.6} {x},{y + len(lanes) * _LANE_M - 1.6:.1f}">{rows}</junction>'
    connections = "".join(
        f'<connection from="in{number}" to="out{number}" fromLane="{lane}" toLane="{lane}" tl="line{number}" '
        f'linkIndex="{lane}" dir="s" state="O"/>'
        for lane in lanes
    )
    return edges, program, junctions, connections


def _routes(cases: int, departures: NDArray[np.void]) -> str:
    kind = (
        f'<vType id="car" carFollowModel="IDM" length="{car.LENGTH_M}" minGap="{car.MIN_GAP_M}" tau="{car.HEADWAY_S}" '
        f'accel="{car.ACCEL_MPS2}" decel="{car.DECEL_MPS2}" emergencyDecel="{car.EMERGENCY_MPS2}" '
        f'emissionClass="{EMISSION_CLASS}"/>'
    )
    routes = (f'<route id="{number}" edges="in{number} out{number}"/>' for number in range(cases))
    vehicles = (
        f'<vehicle id="{row}" type="car" route="{route}" depart="{time_s}" departLane="{lane}" departSpeed="max" '
        f'speedFactor="{factor:.2f}"/>'
        for row, (time_s, route, lane, factor) in enumerate(
            departures[["time_s", "route", "lane", "speed_factor"]].tolist()
        )
    )
    return "\n".join(["<routes>", kind, *routes, *vehicles, "</routes>"])
