"""The `actuated` baseline: SUMO's own gap-based control, held to the timing rules of every other controller."""

from dataclasses import replace

from greenband.envs.signals.settings import SignalSettings
from greenband.scenarios.lights import Phase, Program
from greenband.scenarios.scenario import Scenario
from greenband.sim.signals.cycle import actuated_program
from greenband.sim.signals.letters import RIGHT, STOP, encode
from greenband.sim.signals.nema import ring_sides
from greenband.sim.signals.timing import LightTiming, light_timing


def actuated_programs(scenario: Scenario, settings: SignalSettings) -> dict[str, Program]:
    programs = {}
    for light in scenario.select_lights(settings.signals):
        build = _free_rings if light.program.kind == "NEMA" else actuated_program
        programs[light.id] = build(light_timing(scenario.network, light, settings.timing))
    return programs


def _free_rings(timing: LightTiming) -> Program:
    """NEMA's own controller without coordination. It skips phases that nobody calls, which a single ring cannot."""
    own, rules = timing.light.program, timing.clearances
    greens = [phase for phase in actuated_program(timing).phases if phase.max_s]
    rights = RIGHT[encode(green.state for green in greens)]

    def ruled(phase: Phase) -> Phase:
        (right,) = RIGHT[encode([phase.state])]
        within = [green for green, each in zip(greens, rights, strict=True) if (each >= right).all()] or [phase]
        yellow_s = rules.yellow_s[right > STOP].max(initial=0)
        red_s = rules.intergreen_s[right > STOP].max(initial=yellow_s) - yellow_s
        return replace(
            phase,
            min_s=max(green.min_s or 0 for green in within),
            max_s=max(green.max_s or green.duration_s for green in within),
            attributes=phase.attributes | {"yellow": str(yellow_s), "red": str(red_s)},
        )

    free = {"coordinate-mode": "false", "maxRecall": ""}
    return _waiting_at_barriers(replace(own, phases=tuple(map(ruled, own.phases)), parameters=own.parameters | free))


def _waiting_at_barriers(program: Program) -> Program:
    """When one ring's green runs out at a barrier, SUMO cuts the other's short, even within its minimum."""
    phases = {phase.attributes["name"]: phase for phase in program.phases}
    for sides in zip(ring_sides(program, 0), ring_sides(program, 1), strict=True):
        for names, others in (sides, sides[::-1]) if all(sides) else ():
            *leading, last = (phases[name] for name in others)
            led_s = sum((p.max_s or 0) + int(p.attributes["yellow"]) + int(p.attributes["red"]) for p in leading)
            held = phases[names[-1]]
            phases[names[-1]] = replace(held, max_s=max(held.max_s or 0, led_s + (last.min_s or 0)))
    return replace(program, phases=tuple(phases.values()))
