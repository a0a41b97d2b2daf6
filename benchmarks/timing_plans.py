"""`tune timing-plan` beside a scenario's own plan and SUMO's own scripts, all judged in SUMO.

usage: python benchmarks/timing_plans.py SCENARIO... [key=value ...]
"""

import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from pathlib import Path
from statistics import fmean

import sumo
import yaml
from measuring import cpu_times_s

import greenband
from greenband.envs.signals.settings import SignalSettings
from greenband.evaluation.signals import score_programs
from greenband.runs.settings import available_cpus
from greenband.scenarios.lights import Program
from greenband.scenarios.load import load_scenario
from greenband.scenarios.plan_file import read_plan
from greenband.scenarios.programs import write_programs
from greenband.scenarios.scenario import Scenario
from greenband.seeds import VALIDATION_SEEDS

CYCLE_OPTIONS = ([], ["--unified-cycle"], ["--existing-cycle"])  # the scripts get the best of these


def delays_s(scenario: Scenario, programs: dict[str, Program], seeds: range) -> list[float]:
    return [
        outcome.delay_s
        for outcome in score_programs(scenario, programs, SignalSettings(), seeds, "sumo", available_cpus())
    ]


def write_script_inputs(scenario: Scenario, folder: Path) -> None:
    """The scripts need routed vehicles, and read programs from the network alone."""
    routes = ET.Element("routes")
    for number, departure in enumerate(scenario.demand.draws[0]):
        edges = (scenario.network.edges[edge].id for edge in scenario.demand.routes[departure["route"]].edges)
        vehicle = ET.SubElement(routes, "vehicle", id=str(number), depart=str(departure["time_s"]))
        ET.SubElement(vehicle, "route", edges=" ".join(edges))
    write_programs(folder / "own.xml", {light.id: light.program for light in scenario.lights}, "own")
    net = ET.fromstring(scenario.files.contents[scenario.files.names("net-file")[0]])
    place = list(net).index(net.findall("tlLogic")[0])
    rest = [element for element in net if element.tag != "tlLogic"]
    net[:] = [*rest[:place], *ET.parse(folder / "own.xml").getroot(), *rest[place:]]
    for name, root in {"net.xml": net, "routes.xml": routes}.items():
        ET.indent(root)
        ET.ElementTree(root).write(folder / name)


def script_plan(scenario: Scenario, folder: Path, options: list[str]) -> dict[str, Program]:
    for script, arguments in {
        "tlsCycleAdaptation.py": ["-o", "cycles.xml", "-b", str(scenario.begin_s), "--yellow-time", "3", *options],
        "tlsCoordinator.py": ["-o", "offsets.xml", "-a", "cycles.xml"],
    }.items():
        command = [sys.executable, Path(sumo.SUMO_HOME, "tools", script), "-n", "net.xml", "-r", "routes.xml"]
        subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True)
    both = ET.parse(folder / "cycles.xml")
    both.getroot().extend(ET.parse(folder / "offsets.xml").getroot())
    both.write(folder / "both.xml")
    return read_plan(folder / "both.xml", scenario)


def compare(source: str, settings: dict[str, object], folder: Path) -> str:
    started = time.monotonic()
    with cpu_times_s() as used_s:
        result = greenband.tune("timing-plan", scenario=source, out=folder / "run", **settings)
    print(result, flush=True)
    wall_s = time.monotonic() - started
    own_s, ours_s = ([r["delay_s"] for r in result.rows if (r["controller"] == "plan") == own] for own in (True, False))
    scenario = load_scenario(source)
    write_script_inputs(scenario, folder)
    plans = [script_plan(scenario, folder, options) for options in CYCLE_OPTIONS]
    best = min(plans, key=lambda plan: delays_s(scenario, plan, VALIDATION_SEEDS[:1]))
    scripts_s = delays_s(scenario, best, range(len(own_s)))
    own, scripts, ours = map(fmean, (own_s, scripts_s, ours_s))
    figures = f"{own:.1f} | {scripts:.1f} | {ours:.1f} | {ours / own - 1:+.0%} | {ours / scripts - 1:+.0%}"
    return f"| {scenario.name} | {figures} | {sum(used_s.values()):.0f} | {wall_s:.0f} |"


def main() -> None:
    pairs = [argument.split("=", 1) for argument in sys.argv[1:] if "=" in argument]
    lines = []
    for source in (argument for argument in sys.argv[1:] if "=" not in argument):
        with tempfile.TemporaryDirectory() as folder:
            lines.append(compare(source, {key: yaml.safe_load(value) for key, value in pairs}, Path(folder)))
    print("| Scenario | Own plan | Scripts | `timing-plan` | Against own | Against scripts | CPU (s) | Wall (s) |")
    print("| --- " * 8 + "|", *lines, sep="\n")


if __name__ == "__main__":
    main()
