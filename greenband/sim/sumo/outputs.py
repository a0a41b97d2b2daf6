"""Asking SUMO for the files that an outcome is made from, and reading them."""

import xml.etree.ElementTree as ET
from pathlib import Path
from statistics import fmean

import numpy as np

from greenband.scenarios.scenario import Scenario
from greenband.sim.outcome import TRIP, Outcome, approach_edges

_TRIP_FIGURES = ("departDelay", "duration", "timeLoss", "waitingTime", "routeLength")


def output_options(folder: Path) -> list[str]:
    return [
        f"--tripinfo-output={folder.name}/trips.xml",
        "--tripinfo-output.write-unfinished",
        "--tripinfo-output.write-undeparted",
        f"--vehroute-output={folder.name}/routes.xml",
        "--vehroute-output.write-unfinished",
        "--vehroute-output.exit-times",  # only a vehicle's last route has them; `last-route` would crash on a rerouter
    ]


def read_outcome(folder: Path, scenario: Scenario, gridlock: bool) -> Outcome:
    network = scenario.network
    edge_of_lane = {lane.id: lane.edge for lane in network.lanes}
    rows, walk_waits_s, co2_mg = [], [], []
    for _, element in ET.iterparse(folder / "trips.xml"):
        if element.tag == "tripinfo":
            ends = (edge_of_lane.get(element.attrib[key], -1) for key in ("departLane", "arrivalLane"))
            rows.append((*ends, *(float(element.attrib[key]) for key in _TRIP_FIGURES)))
        elif element.tag == "emissions":
            co2_mg.append(float(element.attrib["CO2_abs"]))
        elif element.tag == "walk" and float(element.attrib["depart"]) >= 0:
            walk_waits_s.append(float(element.attrib["waitingTime"]))
        element.clear()

    left = np.zeros(len(network.edges), dtype=np.int64)
    for _, element in ET.iterparse(folder / "routes.xml"):
        if element.tag == "route":
            exits = zip(element.attrib["edges"].split()[:-1], element.get("exitTimes", "").split(), strict=False)
            np.add.at(left, [network.edge_index[edge] for edge, time in exits if float(time) >= 0], 1)
        element.clear()
    throughput = {light: int(left[edges].sum()) for light, edges in approach_edges(scenario).items()}
    wait_s, co2_g = fmean(walk_waits_s) if walk_waits_s else None, sum(co2_mg) / 1000 / len(rows) if co2_mg else None
    return Outcome(np.array(rows, dtype=TRIP), throughput, gridlock, wait_s, co2_g)
