"""The `actuated` baseline: SUMO's own gap-based control, held to the timing rules of every other controller."""

from greenband.envs.signals.settings import SignalSettings
from greenband.scenarios.lights import Program
from greenband.scenarios.scenario import Scenario
from greenband.sim.signals.cycle import actuated_program
from greenband.sim.signals.free_rings import free_rings
from greenband.sim.signals.timing import light_timing


def actuated_programs(scenario: Scenario, settings: SignalSettings) -> dict[str, Program]:
    programs = {}
    for light in scenario.select_lights(settings.signals):
        build = free_rings if light.program.kind == "NEMA" else actuated_program
        programs[light.id] = build(light_timing(scenario.network, light, settings.timing))
    return programs
