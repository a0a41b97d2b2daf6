"""Turning trips, flows and distributions into single routed vehicles, which is duarouter's work."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.files import ScenarioFiles
from greenband.scenarios.limits import MAX_VEHICLES, check_limit
from greenband.scenarios.tools import run_tool
from greenband.scenarios.xml_files import seconds

_MAX_DRAWS = 8
_VEHICLES_WORTH_DRAWING = 16_000  # in all; a large demand differs little from one draw to the next
_DAY_S = 86_400.0  # how long a flow without an end lasts
_SINGLES, _FLOWS = {"vehicle", "trip", "person"}, {"flow", "personFlow"}
_SHARED_OPTIONS = ("net-file", "begin", "end", "junction-taz", "scale")
_OWN_OPTIONS = ("--skip-new-routes", "--unsorted-input", "--ptline-routing", "--alternatives-output=NUL", "-W")


def route_vehicles(files: ScenarioFiles, trees: Mapping[str, ET.Element], folder: Path) -> list[Path]:
    """Have duarouter list every vehicle: once, or several times where the files leave something to chance.

    `trees` are the route and additional files, by name. They are edited here.
    """
    begin_s, end_s = seconds(files.options.get("begin", "0")), seconds(files.options.get("end", "-1"))
    end_s = end_s if end_s >= 0 else math.inf
    for name, tree in trees.items():
        in_order = name in files.names("route-files") and seconds(files.options.get("route-steps", "200")) > 0
        _keep_what_sumo_loads(tree, begin_s, in_order)
        ET.ElementTree(tree).write(folder / f"router={name}", encoding="utf-8")
    elements = [element for tree in trees.values() for element in tree.iter()]
    expected = sum(_expected_vehicles(element, begin_s, end_s) for element in elements)
    if not expected:
        raise UserError(f"no vehicle departs between the scenario's begin ({begin_s:g} s) and its end")
    check_limit(expected * float(files.options.get("scale", 1)), MAX_VEHICLES, "vehicles")

    options = [f"--{key}={files.options[key]}" for key in _SHARED_OPTIONS if key in files.options]
    for key in filter(files.names, ("route-files", "additional-files")):
        options.append(f"--{key}={','.join(f'router={name}' for name in files.names(key))}")
    options += [f"--ignore-errors={files.options.get('ignore-route-errors', 'false')}", *_OWN_OPTIONS]
    options += ["--xml-validation=never", "--xml-validation.routes=never"]
    draws = min(int(_VEHICLES_WORTH_DRAWING / expected), _MAX_DRAWS) if any(map(_is_random, elements)) else 1
    outputs = [folder / f"draw={seed}.xml" for seed in range(max(draws, 1))]
    for seed, output in enumerate(outputs):
        run_tool("duarouter", *options, "--seed", seed, "-o", output.name, folder=folder)
    return outputs


def _keep_what_sumo_loads(root: ET.Element, begin_s: float, in_order: bool) -> None:
    """Where duarouter would read a file otherwise than SUMO, or fail on it, leave it only what SUMO acts on."""
    kept, latest_s = [], 0.0
    for child in root:
        spanning = child.tag == "interval"
        for element in child if spanning else [child]:
            if spanning and element.tag in _FLOWS:
                element.attrib = {
                    key: child.attrib[key] for key in ("begin", "end") if key in child.attrib
                } | element.attrib
            start = element.get("depart" if element.tag in _SINGLES else "begin", "0")
            if element.tag in _SINGLES | _FLOWS and start[:1].isdigit():
                if in_order and seconds(start) < latest_s:
                    continue  # SUMO skips whatever is out of order
                latest_s = latest_s if "line" in element.attrib else seconds(start)
                if "probability" in element.attrib and seconds(start) < begin_s:  # duarouter would never return
                    if "end" in element.attrib and seconds(element.attrib["end"]) <= begin_s:
                        continue
                    element.set("begin", str(begin_s))
            if element.tag != "calibrator":  # its flows would crash duarouter
                kept.append(element)
    root[:] = kept


def _expected_vehicles(element: ET.Element, begin_s: float, end_s: float) -> float:
    if element.tag in _SINGLES:
        depart = element.get("depart", "begin")
        return float(depart[:1].isalpha() or begin_s <= seconds(depart) < end_s)
    if element.tag not in _FLOWS:
        return 0.0
    if "number" in element.attrib:
        return float(element.attrib["number"])
    start_s = max(seconds(element.get("begin", "0").replace("triggered", "0")), begin_s)
    open_end_s = end_s if end_s < math.inf else start_s + _DAY_S
    stop_s = min(seconds(element.attrib["end"]), end_s) if "end" in element.attrib else open_end_s
    per_hour = float(element.get("vehsPerHour") or element.get("perHour") or element.get("personsPerHour") or 0)
    per_s = per_hour / 3600 + float(element.get("probability", 0))
    if period := element.get("period"):
        per_s = float(period[4:-1]) if period.startswith("exp(") else 1 / max(seconds(period), 1e-3)
    return per_s * max(stop_s - start_s, 0)


def _is_random(element: ET.Element) -> bool:
    by_chance = "probability" in element.attrib or element.get("period", "").startswith("exp(")
    return by_chance or element.tag.endswith("Distribution")
