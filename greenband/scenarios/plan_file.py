"""A signal plan in a SUMO additional file, read as a replacement for a scenario's programs."""

from dataclasses import replace
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.lights import Program
from greenband.scenarios.programs import read_program
from greenband.scenarios.scenario import Scenario
from greenband.scenarios.xml_files import blaming, read_tree

PLAN_NAME = "plan.add.xml"  # its name in a run folder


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
        signals = len(own[name].phases[0].state)
        if any(len(phase.state) != signals or not phase.duration_s > 0 for phase in program.phases):
            raise UserError(f"{path.name}: each phase of light {name} needs {signals} signals and a duration above 0")
        earlier = programs.get(name, own[name])
        programs[name] = program if program.phases else replace(earlier, offset_s=program.offset_s)
    if not programs:
        raise UserError(f"{path.name} holds no signal program (tlLogic)")
    return programs
