import xml.etree.ElementTree as ET
from dataclasses import replace

import pytest

from greenband.envs.signals.settings import SignalSettings
from greenband.policies.signals.actuated import actuated_programs
from greenband.scenarios.load import load_scenario
from greenband.scenarios.programs import write_programs
from greenband.scenarios.tools import run_tool
from greenband.sim.signals.free_rings import free_rings
from greenband.sim.signals.timing import light_timing
from tests.sim.signals import checker

RECORDER = '<additional><timedEvent type="SaveTLSStates" source="{}" dest="states.xml"/></additional>'


def shown_by_sumo(scenario, light, timing, demand_scale, folder):
    write_programs(folder / "programs.xml", actuated_programs(scenario, SignalSettings(timing=timing)))
    (folder / "recorder.xml").write_text(RECORDER.format(light.id))
    options = "-a", "programs.xml,recorder.xml", "--end", 1800, "--scale", demand_scale
    run_tool("sumo", "-c", scenario.files.write(folder), *options, folder=folder)
    return [each.get("state") for each in ET.parse(folder / "states.xml").getroot()]


@pytest.mark.parametrize(("timing", "demand_scale"), [("safe", 1), ("safe", 0.15), ("resco", 1)])
def test_a_nema_light_keeps_the_rules_and_skips_arrows_that_nobody_calls(timing, demand_scale, tmp_path):
    scenario = load_scenario("corridor")
    light = scenario.lights[2]
    states = shown_by_sumo(scenario, light, timing, demand_scale, tmp_path)
    stages = [stage.state for stage in light_timing(scenario.network, light, timing).staging.stages]
    checker.check_basics(light, states, stages, timing)

    shown = checker.table(states)
    assert not checker.yellow_traps(light, shown).any()
    arrow, through = (light.program.phases[number].state.index("G") for number in (0, 1))
    assert 0 < len(checker.runs(shown[:, arrow] == "G")) < len(checker.runs(shown[:, through] == "G"))


def bounds_s(own_s, **parameters):
    """The shortest and longest green of phases 1 to 8 under `actuated`, from those in the program."""
    scenario = load_scenario("corridor")
    light = scenario.lights[0]
    phases = [replace(p, min_s=low, max_s=high) for p, (low, high) in zip(light.program.phases, own_s, strict=True)]
    program = replace(light.program, phases=tuple(phases), parameters=light.program.parameters | parameters)
    ruled = free_rings(light_timing(scenario.network, replace(light, program=program), "safe"))
    return [(phase.min_s, phase.max_s) for phase in ruled.phases]


def test_unequal_and_lagging_arrows_keep_their_own_greens():
    unequal_s = [(5, 8), (7, 40), (5, 7), (7, 19), (5, 25), (7, 40), (5, 7), (7, 19)]
    assert bounds_s(unequal_s) == unequal_s
    lagging_s = [(5, 10), (15, 40), (5, 5), (7, 20), (5, 10), (15, 40), (5, 5), (7, 20)]
    ruled_s = bounds_s(lagging_s, ring2="7,8,6,5", barrier2Phases="2,5")
    assert [ruled_s[0], ruled_s[5]] == [(5, 15), (15, 40)]  # beside phase 6, the arrow lasts for its minimum


def test_long_greens_shrink_to_keep_the_maximum_red():
    ring_s = [longest_s for _, longest_s in bounds_s([(5, 20), (7, 60)] * 4)[:4]]
    assert 100 < sum(ring_s) + 4 * 5 - min(ring_s) <= 120
