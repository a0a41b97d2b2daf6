"""A signal plan in a SUMO additional file, read as a replacement for a scenario's programs."""

import xml.etree.ElementTree as ET
from collections.abc import Collection
from dataclasses import replace
from itertools import count
from pathlib import Path

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.lights import Program
from greenband.scenarios.programs import read_program
from greenband.scenarios.scenario import Scenario
from greenband.scenarios.xml_files import blaming, read_tree


def is_plan_file(path: Path) -> bool:
    return path.name.lower().endswith((".xml", ".xml.gz"))


def read_plan(path: Path, scenario: Scenario) -> dict[str, Program]:
    """By light id. As in SUMO, a light's last program counts, and one without phases only sets the offset."""
    own = {light.id: light.program for light in scenario.lights}
    programs: dict[str, Program] = {}
    for logic in read_tree(path).iter("tlLogic"):
        with blaming(path.name):
            name, program = logic.attrib["id"], read_program(logic, scenario.begin_s)
        if name not in own:
            raise UserError(f"{path.name} times the light '{name}', which {scenario.name} does not have")
        width = len(own[name].phases[0].state)
        if any(len(phase.state) != width or not phase.duration_s > 0 for phase in program.phases):
            signals = counted(width, "signal")
            raise UserError(f"{path.name}: each phase of light {name} needs {signals} and a duration above 0")
        earlier = programs.get(name, own[name])
        programs[name] = program if program.phases else replace(earlier, offset_s=program.offset_s)
    if not programs:
        raise UserError(f"{path.name} holds no signal program (tlLogic)")
    check_replaceable(scenario, programs)
    return programs


def check_replaceable(scenario: Scenario, lights: Collection[str]) -> None:
    """SUMO would drop a new program at the next switch of a time-of-day schedule."""
    for element in _elements(scenario, "wautJunction"):
        if (light := element.get("junctionID")) in lights:
            raise UserError(
                f"light {light} switches programs by time of day; remove its wautJunction to give it a plan"
            )


def unused_program_id(scenario: Scenario) -> str:
    """SUMO refuses two programs with one id, and the scenario may already hold an earlier plan."""
    used = {element.get("programID") for element in _elements(scenario, "tlLogic", b"greenband")}
    return next(name for number in count(1) if (name := f"greenband-{number}") not in used)


def _elements(scenario: Scenario, tag: str, hint: bytes = b"") -> list[ET.Element]:
    files = [
        content for content in scenario.files.contents.values() if f"<{tag}".encode() in content and hint in content
    ]
    return [element for content in files for element in ET.fromstring(content).iter(tag)]
