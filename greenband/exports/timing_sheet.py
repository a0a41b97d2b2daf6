"""A fixed-time plan as a timing sheet: one row for each phase, with the existing times beside the proposed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from greenband.counting import counted
from greenband.exports.sheets import write_sheet
from greenband.runs.product import Product
from greenband.scenarios.lights import Light, Phase, Program
from greenband.scenarios.load import load_scenario
from greenband.scenarios.network import Network
from greenband.scenarios.plan_file import read_plan
from greenband.scenarios.turns import TURNS
from greenband.sim.signals.stages import MIN_GREEN_S
from greenband.sim.signals.timing import light_timing

_REFERENCE = "start of the green of phase {}, in seconds after time 0 (midnight), modulo the cycle"
_FIGURES = ("cycle_s", "offset_s", "order", "split_s", "green_s", "yellow_s", "red_clearance_s")


@dataclass(frozen=True)
class _Split:
    """A green and the clearance after it."""

    state: str
    green_s: float
    clearance: Sequence[Phase]


@dataclass(frozen=True)
class _Timing:
    cycle_s: float | None
    offset_s: float  # of the first split
    splits: Sequence[_Split]

    def figures(self) -> dict[tuple[str, int], dict[str, float | None]]:
        """By state, and by how often the cycle has shown that state before."""
        figures: dict[tuple[str, int], dict[str, float | None]] = {}
        offset_s = self.offset_s % self.cycle_s if self.cycle_s else None
        for order, split in enumerate(self.splits, 1):
            clearance_s = sum(phase.duration_s for phase in split.clearance)
            yellow_s = sum(phase.duration_s for phase in split.clearance if "y" in phase.state.lower())
            times_s = split.green_s + clearance_s, split.green_s, yellow_s, clearance_s - yellow_s
            earlier = sum(state == split.state for state, _ in figures)
            figures[split.state, earlier] = dict(zip(_FIGURES, (self.cycle_s, offset_s, order, *times_s), strict=True))
        return figures


def write_timing_sheet(product: Product, file: Path) -> str:
    scenario = load_scenario(product.settings.scenario, product.settings.routes)
    plan = read_plan(product.file, scenario)
    write_sheet(file, [row for light in scenario.lights for row in _rows(scenario.network, light, plan.get(light.id))])
    return f"The phases of {counted(len(scenario.lights), 'light')}, of which the plan retimes {len(plan)}."


def _rows(network: Network, light: Light, program: Program | None) -> Iterator[dict[str, object]]:
    timing = _existing(network, light)
    existing = timing.figures()
    proposed = _proposed(program, timing).figures() if program else existing
    names = {key: _phase_name(light, key[0], number) for number, key in enumerate(existing | proposed, 1)}
    reference = _REFERENCE.format(names[next(iter(proposed))])
    if light.program.kind == "NEMA":
        reference = f"proposed: {reference}; existing: the NEMA controller's own, for its coordinated phases"
    for key, name in names.items():
        sides = {"existing": existing.get(key, {}), "proposed": proposed.get(key, {})}
        yield {
            "junction": light.id,
            "phase": name,
            **{f"{side}_{figure}": figures.get(figure) for figure in _FIGURES for side, figures in sides.items()},
            "existing_control": light.program.kind,
            "offset_reference": reference,
            "movements": _movements(network, light, key[0]),
            "state": key[0],
        }


def _existing(network: Network, light: Light) -> _Timing:
    """A NEMA controller has no fixed greens, so its pairs of phases are given at their longest."""
    program, staging = light.program, light_timing(network, light, "safe").staging
    splits = []
    for (stage, green_s), (after, _) in pairwise([*staging.visits, staging.visits[0]]):
        state, clearance = staging.stages[stage].state, staging.clearances.get((stage, after), ())
        if parts := _nema_phases(light, state):
            times_s = (max(float(part.attributes.get(name, 0)) for part in parts) for name in ("yellow", "red"))
            clearance = tuple(map(Phase, "yr", times_s))
        splits.append(_Split(state, green_s, clearance))
    if program.kind == "NEMA":
        return _Timing(float(program.parameters.get("total-cycle-length", 0)) or None, program.offset_s, splits)
    return _Timing(sum(phase.duration_s for phase in program.cycle()), program.offset_s + staging.start_s, splits)


def _proposed(program: Program, existing: _Timing) -> _Timing:
    """A plan starts with a green, and its greens are those of the existing program."""
    phases, greens = program.phases, {split.state for split in existing.splits}
    starts = [
        at for at, phase in enumerate(phases) if not at or (phase.state in greens and phase.duration_s >= MIN_GREEN_S)
    ]
    splits = [
        _Split(phases[start].state, phases[start].duration_s, phases[start + 1 : end])
        for start, end in pairwise([*starts, len(phases)])
    ]
    return _Timing(program.cycle_s, program.offset_s, splits)


def _nema_phases(light: Light, state: str) -> list[Phase]:
    phases = light.program.phases if light.program.kind == "NEMA" else ()
    return [
        phase for phase in phases if all(now == "G" for own, now in zip(phase.state, state, strict=True) if own == "G")
    ]


def _phase_name(light: Light, state: str, number: int) -> str:
    return "+".join(phase.attributes.get("name", "") for phase in _nema_phases(light, state)) or str(number)


def _movements(network: Network, light: Light, state: str) -> str:
    """Those that may go, by the edge that they come from."""
    turns: dict[str, dict[str, None]] = {}
    for signal, letter in enumerate(state):
        for index in light.connections[signal] if letter in "Gg" else ():
            connection = network.connections[index]
            edge = network.edges[network.lanes[connection.from_lane].edge].id
            turn = "crossing" if light.crossing_m[signal] else TURNS.get(connection.direction, connection.direction)
            turns.setdefault(edge, {})[turn + " (yields)" * (letter == "g")] = None
    return " | ".join(f"from {edge}: {', '.join(each)}" for edge, each in turns.items())
