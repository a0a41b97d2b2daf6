"""Loading a scenario from a built-in name, a `.sumocfg` or a bare network."""

import difflib
import json
import sys
import tempfile
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.builtin import BUILTIN_SCENARIOS
from greenband.scenarios.demand_reader import read_demand
from greenband.scenarios.files import ScenarioFiles, collect_files
from greenband.scenarios.lights import Program
from greenband.scenarios.limits import MAX_DURATION_S, MAX_LANES, MAX_LIGHTS, check_limit
from greenband.scenarios.network_reader import read_network
from greenband.scenarios.programs import build_lights, read_program
from greenband.scenarios.router import route_vehicles
from greenband.scenarios.scenario import Scenario
from greenband.scenarios.sumo_only import find_sumo_only
from greenband.scenarios.tools import run_checked
from greenband.scenarios.xml_files import blaming, seconds

_RUN_OUT_S = 1800.0  # how long a scenario without an end goes on after its last departure


def load_scenario(source: str | Path, routes: Sequence[str | Path] = ()) -> Scenario:
    """Read and check a scenario. `routes` go with a bare network, or replace a configuration's route files."""
    with tempfile.TemporaryDirectory() as scratch:
        generate = BUILTIN_SCENARIOS.get(str(source))
        path = generate(Path(scratch)) if generate else _existing(source)
        files = collect_files(path, [Path(route).expanduser() for route in routes])
    with tempfile.TemporaryDirectory() as scratch, blaming(str(source)):
        return _read(str(source) if generate else _name(path), files, Path(scratch))


def _name(path: Path) -> str:
    stem = path.name.partition(".")[0]
    return path.resolve().parent.name if stem in {"run", "osm"} else stem  # what SUMO's tools call every scenario


def _existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if path.is_dir():
        configs = sorted(path.glob("*.sumocfg"))
        if len(configs) != 1:
            raise UserError(f"{path} holds {len(configs)} .sumocfg files; name the scenario's file")
        return configs[0]
    if not path.exists():
        nearest = difflib.get_close_matches(str(source), BUILTIN_SCENARIOS, n=1)
        hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
        raise UserError(f"no such file or built-in scenario: {source}{hint}")
    return path


def _read(name: str, files: ScenarioFiles, folder: Path) -> Scenario:
    trees = {}
    net_name = files.names("net-file")[0]
    check_limit(files.contents[net_name].count(b"<lane "), MAX_LANES, "lanes")
    check_limit(files.contents[net_name].count(b"<tlLogic "), MAX_LIGHTS, "traffic lights")
    for file_name in (net_name, *files.names("route-files"), *files.names("additional-files")):
        with blaming(file_name):
            trees[file_name] = ET.fromstring(files.contents[file_name])
    net = trees.pop(net_name)
    elements = [element for tree in trees.values() for element in tree.iter()]
    if not any(element.tag in {"vehicle", "trip", "flow"} for element in elements):
        raise UserError(f"{name} has no vehicles; name its route files in the .sumocfg or with routes=")
    begin_s, end_s = seconds(files.options.get("begin", "0")), seconds(files.options.get("end", "-1"))
    check_limit(end_s - begin_s, MAX_DURATION_S, "seconds between begin and end")

    config = files.write(folder)
    with ThreadPoolExecutor() as pool:
        probe_command = [sys.executable, "-P", str(Path(__file__).with_name("probe.py")), config.name]
        probe = pool.submit(run_checked, probe_command, folder)
        routed = pool.submit(route_vehicles, files, trees, folder)
        with blaming(net_name):
            network = read_network(net)
        facts = json.loads(probe.result().splitlines()[-1])
        demand = read_demand(routed.result(), elements, files, network, facts)

    end_s = end_s if end_s >= 0 else demand.last_departure_s + _RUN_OUT_S
    check_limit(end_s - begin_s, MAX_DURATION_S, "seconds between begin and end")
    logics = [*net.findall("tlLogic"), *(element for element in elements if element.tag == "tlLogic")]
    lights = build_lights(network, _active_programs(logics, facts["programs"], begin_s))
    step_s = seconds(files.options.get("step-length", "1"))
    sumo_only = find_sumo_only(files.options, elements)
    return Scenario(name, begin_s, end_s, step_s, network, lights, demand, files, sumo_only)


def _active_programs(logics: Sequence[ET.Element], active: Mapping[str, str], begin_s: float) -> dict[str, Program]:
    programs: dict[str, Program] = {}
    for logic in logics:
        light, program = logic.attrib["id"], read_program(logic, begin_s)
        if logic.get("programID", "<unknown>") != active.get(light):
            continue
        if program.phases:
            programs[light] = program
        elif light in programs and "offset" in logic.attrib:  # without phases, it only moves the offset
            programs[light] = replace(programs[light], offset_s=program.offset_s)
    return programs
