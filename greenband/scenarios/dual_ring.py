"""Give the lights of a generated street grid NEMA's eight phases, under semi-actuated coordinated control."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, parse

_YELLOW_S, _RED_S = 3, 2
_LEAST_LEFT_S, _LEAST_THROUGH_S = 5, 7
_THROUGH = {(1, 0): 2, (0, -1): 4, (-1, 0): 6, (0, 1): 8}  # by heading
_LEFT = {2: 5, 4: 7, 6: 1, 8: 3}  # by the through phase of the same approach
_SETTINGS = {
    "ring1": "3,4,1,2",
    "ring2": "7,8,5,6",
    "barrierPhases": "4,8",
    "barrier2Phases": "2,6",
    "coordinate-mode": "true",
    "minRecall": "2,6",
    "maxRecall": "",
    "fixForceOff": "true",
    "detector-length": "20",
    "detector-length-leftTurnLane": "10",
}


@dataclass(frozen=True)
class Splits:
    """The longest greens of one light. The east-west through phases are coordinated, and get the rest of the cycle."""

    offset_s: int
    main_left_s: int
    side_left_s: int
    side_through_s: int


def write_dual_ring(network: Path, cycle_s: int, plan: Mapping[str, Splits]) -> None:
    """Left turns lead on an arrow if one waits, and may then go on by giving way."""
    tree = parse(network)
    for logic in tree.findall("tlLogic"):
        light = logic.attrib["id"]
        splits = plan[light]
        links = sorted(tree.findall(f"connection[@tl='{light}']"), key=lambda link: int(link.attrib["linkIndex"]))
        logic[:] = []
        logic.attrib |= {"type": "NEMA", "offset": str(splits.offset_s)}
        for key, value in (_SETTINGS | {"total-cycle-length": str(cycle_s)}).items():
            SubElement(logic, "param", key=key, value=value)
        others_s = (splits.main_left_s, splits.side_left_s, splits.side_through_s)
        greens_s = (others_s[0], cycle_s - sum(others_s) - 4 * (_YELLOW_S + _RED_S), *others_s[1:])
        for phase, green_s in enumerate(greens_s * 2, start=1):
            least_s = _LEAST_LEFT_S if phase % 2 else _LEAST_THROUGH_S
            times_s = {"duration": green_s, "minDur": least_s, "maxDur": green_s, "yellow": _YELLOW_S, "red": _RED_S}
            state = "".join(_letter(link, phase) for link in links)
            SubElement(
                logic, "phase", {k: str(s) for k, s in times_s.items()}, name=str(phase), state=state, vehext="2"
            )
    tree.write(network, encoding="utf-8", xml_declaration=True)


def _letter(link: Element, phase: int) -> str:
    (x0, y0), (x1, y1) = (map(int, node[1:].split("r")) for node in link.attrib["from"].split("-"))
    through = _THROUGH[x1 - x0, y1 - y0]
    if link.attrib["dir"] == "l":
        return {_LEFT[through]: "G", through: "g"}.get(phase, "r")
    return "G" if phase == through else "r"
