"""Running a scenario in both engines before training, to learn whether the fast one can be trusted with it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import median

from greenband.scenarios.lights import Light, Program
from greenband.scenarios.scenario import Scenario
from greenband.seeds import VALIDATION_SEEDS
from greenband.sim.engine import Episode, run_episodes
from greenband.sim.engines import open_engine
from greenband.sim.outcome import Outcome
from greenband.sim.signals.cycle import actuated_program
from greenband.sim.signals.timing import light_timing

_FAST_SEEDS, _SUMO_SEEDS = 8, 5  # SUMO runs only one unless that one disagrees
_VEHICLE_TOLERANCE = 0.05
_TOLERANCE_S = 3.0
_TOLERANCE, _TOLERANCE_IF_LACKING = 0.25, 0.1  # shares of SUMO's delay


@dataclass(frozen=True)
class Agreement:
    engine: str  # the one to train in
    summary: str


def check_agreement(
    scenario: Scenario, controlled: Sequence[Light], demand_scale: float = 1.0, cpus: int = 1
) -> Agreement:
    """Compare the engines' delay under the scenario's own plan, held at fixed times where it reacts to traffic."""
    programs = {light.id: _fixed(scenario, light) for light in scenario.lights if light.program.kind != "static"}

    def run(engine: str, seeds: range) -> list[Outcome]:
        return _outcomes(engine, scenario, [Episode(seed, demand_scale, programs=programs) for seed in seeds], cpus)

    in_sumo, in_fast = run("sumo", VALIDATION_SEEDS[:1]), run("fast", VALIDATION_SEEDS[:_FAST_SEEDS])
    sumo_s, fast_s = [each.delay_s for each in in_sumo], [each.delay_s for each in in_fast]
    reason = _what_needs_sumo(scenario, controlled, programs) or _missing_vehicles(in_fast, in_sumo[0])
    tolerance = _TOLERANCE_IF_LACKING if scenario.sumo_only else _TOLERANCE
    if not reason and not _agree(fast_s, sumo_s, tolerance):
        sumo_s += [each.delay_s for each in run("sumo", VALIDATION_SEEDS[1:_SUMO_SEEDS])]
        if not _agree(fast_s, sumo_s, tolerance):
            lacking = f"the fast engine lacks {' and '.join(scenario.sumo_only)}"
            reason = lacking if scenario.sumo_only else "the gap is too large"

    gap = median(fast_s) / max(median(sumo_s), 1e-9) - 1
    summary = f"Delay under the scenario's plan{' at fixed times' if programs else ''}: "
    summary += f"{median(sumo_s):.1f} s in SUMO, {median(fast_s):.1f} s in the fast engine ({gap:+.0%})."
    if reason:
        return Agreement("sumo", f"{summary}\nThis scenario needs SUMO, which is slower: {reason}.")
    return Agreement("fast", summary)


def _fixed(scenario: Scenario, light: Light) -> Program:
    return replace(actuated_program(light_timing(scenario.network, light, "safe")), kind="static")


def _what_needs_sumo(scenario: Scenario, controlled: Sequence[Light], reacting: Mapping[str, Program]) -> str:
    """What matters however well the delays agree."""
    if scenario.demand.people:
        return "the fast engine has no pedestrians"
    if left_alone := sorted(set(reacting).difference(light.id for light in controlled)):
        return f"light {left_alone[0]} keeps a program that reacts to traffic"
    return ""


def _missing_vehicles(in_fast: Sequence[Outcome], in_sumo: Outcome) -> str:
    fast, sumo = median(each.vehicles for each in in_fast), in_sumo.vehicles
    by_chance = 4 * math.sqrt(sumo) if len({each.vehicles for each in in_fast}) > 1 else 0.0
    differ = abs(fast - sumo) > by_chance + _VEHICLE_TOLERANCE * sumo + 1
    return f"it has {sumo} vehicles, and the fast engine finds {fast:.0f}" if differ else ""


def _agree(fast_s: Sequence[float], sumo_s: Sequence[float], tolerance: float) -> bool:
    close = abs(median(fast_s) - median(sumo_s)) <= max(tolerance * median(sumo_s), _TOLERANCE_S)
    return close or min(sumo_s) <= median(fast_s) <= max(sumo_s)


def _outcomes(name: str, scenario: Scenario, episodes: Sequence[Episode], cpus: int) -> list[Outcome]:
    with closing(open_engine(name, scenario, len(episodes), cpus=cpus)) as engine:
        return list(run_episodes(engine, episodes))
