"""The scenarios that ship with Greenband. Each function writes SUMO files into a folder and returns the .sumocfg."""

from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree import ElementTree

from greenband.scenarios.dual_ring import Splits, write_dual_ring
from greenband.scenarios.street_grid import Street, write_street_grid

_ALL_RED = ("--tls.allred.time", "1")


def junction(folder: Path) -> Path:
    """One junction with left-turn lanes, where a main road crosses a quieter one."""
    side, main = Street(0, (300, 250), left_lane=True), Street(0, (600, 500), left_lane=True)
    config = write_street_grid(folder, "junction", [side], [main], netconvert_options=_ALL_RED)
    _retime(folder / "junction.net.xml", {"c1r1": (0, (14, 5, 28, 5))})
    return config


def crossroads(folder: Path) -> Path:
    """One junction of two two-lane roads without turning bays, under moderate traffic."""
    streets = [Street(0, (350, 350))], [Street(0, (350, 350))]
    return write_street_grid(folder, "crossroads", *streets, duration_s=1800, netconvert_options=_ALL_RED)


def corridor(folder: Path) -> Path:
    """Five NEMA junctions on an arterial, the middle one heavily loaded, under a semi-actuated coordinated plan."""
    flows_vph = {0: (140, 120), 300: (100, 160), 550: (450, 400), 900: (150, 110), 1180: (120, 140)}
    sides = [Street(position_m, flow_vph, left_lane=True) for position_m, flow_vph in flows_vph.items()]
    arterial = Street(0, (900, 700), lanes=2, left_lane=True)
    config = write_street_grid(folder, "corridor", sides, [arterial])
    # The best cycle, offsets and splits that a search in SUMO found, one at a time.
    plan = {f"c{column}r1": Splits(offset_s, 5, 5, 9) for column, offset_s in {1: 0, 2: 30, 4: 0, 5: 30}.items()}
    write_dual_ring(folder / "corridor.net.xml", 60, plan | {"c3r1": Splits(30, 5, 5, 16)})
    return config


def grid(folder: Path) -> Path:
    """A 4x4 grid with uneven blocks and some heavy streets, under a plan of equal splits and no offsets."""
    quiet, heavy = (130.0, 130.0), (520.0, 400.0)
    north_south = [Street(0, quiet), Street(150, heavy), Street(450, quiet), Street(650, quiet)]
    east_west = [Street(0, heavy), Street(250, quiet), Street(400, quiet), Street(720, heavy[::-1])]
    options = (*_ALL_RED, "--tls.cycle.time", "60")
    return write_street_grid(folder, "grid", north_south, east_west, duration_s=1800, netconvert_options=options)


def _retime(network: Path, plan: Mapping[str, tuple[int, tuple[int, ...]]]) -> None:
    """Give each light an offset and a duration for each of its greens."""
    tree = ElementTree.parse(network)
    for program in tree.iter("tlLogic"):
        offset_s, greens_s = plan[program.attrib["id"]]
        program.set("offset", str(offset_s))
        greens = [phase for phase in program if "G" in phase.attrib["state"] and "y" not in phase.attrib["state"]]
        for phase, green_s in zip(greens, greens_s, strict=True):
            phase.set("duration", str(green_s))
    tree.write(network, encoding="utf-8", xml_declaration=True)


BUILTIN_SCENARIOS: dict[str, Callable[[Path], Path]] = {
    "junction": junction,
    "crossroads": crossroads,
    "corridor": corridor,
    "grid": grid,
}
