"""Signal programs in SUMO's `tlLogic` format, and the lights that run them."""

import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from greenband.scenarios.lights import Light, Phase, Program
from greenband.scenarios.network import Network
from greenband.scenarios.xml_files import seconds

_PHASE_FIELDS = {"state", "duration", "minDur", "maxDur", "next"}


def read_program(logic: ET.Element, begin_s: float = 0.0) -> Program:
    offset = logic.get("offset", "0")
    return Program(
        phases=tuple(
            Phase(
                state=phase.attrib["state"],
                duration_s=seconds(phase.attrib["duration"]),
                min_s=seconds(phase.attrib["minDur"]) if "minDur" in phase.attrib else None,
                max_s=seconds(phase.attrib["maxDur"]) if "maxDur" in phase.attrib else None,
                next=tuple(map(int, phase.get("next", "").split())),
                attributes={key: value for key, value in phase.attrib.items() if key not in _PHASE_FIELDS},
            )
            for phase in logic.findall("phase")
        ),
        offset_s=begin_s if offset == "begin" else seconds(offset),
        kind=logic.get("type", "static"),
        parameters={each.attrib["key"]: each.get("value", "") for each in logic.findall("param")},
    )


def write_programs(path: Path, programs: Mapping[str, Program], program_id: str = "greenband") -> None:
    """Write an additional file. SUMO runs the program that it loads last, so these replace the lights' own."""
    root = ET.Element("additional")
    for light, program in programs.items():
        logic = ET.SubElement(root, "tlLogic", id=light, type=program.kind, programID=program_id)
        logic.set("offset", f"{program.offset_s:.10g}")
        for key, value in program.parameters.items():
            ET.SubElement(logic, "param", key=key, value=value)
        for phase in program.phases:
            times_s = {"duration": phase.duration_s, "minDur": phase.min_s, "maxDur": phase.max_s}
            element = ET.SubElement(logic, "phase", {k: f"{s:.10g}" for k, s in times_s.items() if s is not None})
            element.attrib |= {"state": phase.state, **phase.attributes}
            if phase.next:
                element.set("next", " ".join(map(str, phase.next)))
    ET.indent(root, "    ")
    ET.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def build_lights(network: Network, programs: Mapping[str, Program]) -> tuple[Light, ...]:
    """Join each program to the connections that it governs."""
    governed: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, connection in enumerate(network.connections):
        for signal in {connection.signal, connection.second_signal}:
            governed[connection.light, signal].append(index)

    lights: list[Light] = []
    first_signal = 0
    for name, program in programs.items():
        count = len(program.phases[0].state)
        groups = tuple(tuple(governed[name, signal]) for signal in range(count))
        signals_of: dict[int, list[int]] = defaultdict(list)
        for signal, group in enumerate(groups):
            for index in group:
                signals_of[index].append(signal)
        foes, yields = np.zeros((2, count, count), dtype=np.bool_)
        crossing_m = np.zeros(count)
        for signal, group in enumerate(groups):
            for connection in (network.connections[index] for index in group):
                foes[signal, [other for foe in connection.foes for other in signals_of[foe]]] = True
                yields[signal, [other for foe in connection.yields_to for other in signals_of[foe]]] = True
                target = network.lanes[connection.to_lane]
                if network.edges[target.edge].function == "crossing":
                    crossing_m[signal] = max(crossing_m[signal], target.length_m)
        signals = range(first_signal, first_signal + count)
        lights.append(Light(name, program, signals, groups, foes | foes.T, yields, crossing_m))
        first_signal += count
    return tuple(lights)
