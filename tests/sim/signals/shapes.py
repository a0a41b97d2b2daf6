"""Junctions and programs of every kind that SUMO's tools can generate, and some that they cannot."""

import tempfile
import xml.etree.ElementTree as ET
from dataclasses import replace
from functools import cache
from pathlib import Path

from greenband.scenarios.lights import Phase
from greenband.scenarios.network_reader import read_network
from greenband.scenarios.programs import build_lights, read_program
from greenband.scenarios.tools import run_tool

LIT = "--default-junction-type traffic_light"
CROSS = "--grid --grid.number 1 --grid.attach-length 100 --tls.set A0 --no-turnarounds"
RANDOM = f"--rand --rand.iterations 25 --rand.connectivity 0.9 --rand.random-lanenumber -L 3 --seed 3 {LIT}"
WALKS = "--sidewalks.guess --crossings.guess"
NETWORKS = {
    "two stages": CROSS,
    "left lanes": f"{CROSS} --turn-lanes 1 --tls.allred.time 2",
    "random": RANDOM,
    "random, one approach at a time": f"{RANDOM} --tls.layout incoming --tls.allred.time 1",
    "random, actuated and fast": f"{RANDOM} --tls.default-type actuated --default.speed 19",
    "random, with crossings": f"{RANDOM} {WALKS}",
    "seven arms": f"--spider --spider.arm-number 7 --spider.circle-number 1 -L 2 {LIT}",
    "left-hand": f"{CROSS} --turn-lanes 1 --lefthand",
    "crossings": f"{CROSS} {WALKS}",
    "pedestrian stage": f"{CROSS} {WALKS} --tls.layout incoming -L 2",
    "joined": "--grid --grid.x-number 2 --grid.y-number 1 --grid.length 30 --grid.attach-length 99 --tls.set A0,B0 --tls.join --tls.join-dist 40",  # noqa: E501
    "NEMA": f"{CROSS} --turn-lanes 1 --tls.default-type NEMA",
    "NEMA, three and four arms": "--grid --grid.number 3 --turn-lanes 1 --tls.set A1,B0,B1 --tls.default-type NEMA",
    "right turn on red": f"{CROSS} -j traffic_light_right_on_red -L 2".replace("--tls.set A0 ", ""),
}


def without_yellow(phases):
    return [phase for phase in phases if "y" not in phase.state]


def with_red_yellow(phases):
    result = []
    for phase, following in zip(phases, phases[1:] + phases[:1], strict=True):
        result.append(phase)
        if set(phase.state) == {"r"}:
            result.append(Phase("".join("r" if letter == "r" else "u" for letter in following.state), 2))
    return result


def with_short_yellow(phases):
    return [replace(phase, duration_s=1.5) if "y" in phase.state else phase for phase in phases]


def with_capital_yellow(phases):
    return [replace(phase, state=phase.state.replace("y", "Y"), duration_s=phase.duration_s + 2) for phase in phases]


def with_one_green(phases):
    return phases[:1]


def with_skips(phases):
    """An actuated program that may leave out its first protected left turn."""
    skip = Phase(phases[0].state.replace("G", "y").replace("g", "y"), 4, next=(4,))
    return [replace(phases[0], next=(1, len(phases))), *phases[1:-1], replace(phases[-1], next=(0,)), skip]


EDITS = {
    edit.__name__.replace("_", " "): edit
    for edit in (without_yellow, with_red_yellow, with_short_yellow, with_capital_yellow, with_one_green, with_skips)
}
SHAPES = [*NETWORKS, *EDITS]


@cache
def generate(shape):
    """The network and lights of one of `SHAPES`."""
    if shape in EDITS:
        network, (light,) = generate("left lanes")
        return network, (with_phases(light, EDITS[shape](list(light.program.phases))),)
    with tempfile.TemporaryDirectory() as folder:
        run_tool("netgenerate", *NETWORKS[shape].split(), "-o", Path(folder, "net.xml"))
        root = ET.parse(Path(folder, "net.xml")).getroot()
    network = read_network(root)
    return network, build_lights(network, {logic.get("id"): read_program(logic) for logic in root.iter("tlLogic")})


def with_phases(light, phases):
    return replace(light, program=replace(light.program, phases=tuple(phases)))
