import xml.etree.ElementTree as ET

import pytest

from greenband.envs.signals.settings import SignalSettings
from greenband.policies.signals.actuated import actuated_programs
from greenband.scenarios.load import load_scenario
from greenband.scenarios.programs import write_programs
from greenband.scenarios.tools import run_tool
from greenband.sim.signals.timing import light_timing
from tests.sim.signals import checker

RECORDER = '<additional><timedEvent type="SaveTLSStates" source="{}" dest="states.xml"/></additional>'


def shown_by_sumo(scenario, light, timing, folder):
    write_programs(folder / "programs.xml", actuated_programs(scenario, SignalSettings(timing=timing)))
    (folder / "recorder.xml").write_text(RECORDER.format(light.id))
    config = scenario.files.write(folder)
    run_tool("sumo", "-c", config, "-a", "programs.xml,recorder.xml", "--end", 1800, folder=folder)
    return [each.get("state") for each in ET.parse(folder / "states.xml").getroot()]


@pytest.mark.parametrize("timing", ["safe", "resco"])
def test_a_nema_light_keeps_the_rules_and_skips_arrows_that_nobody_calls(timing, tmp_path):
    scenario = load_scenario("corridor")
    light = scenario.lights[2]
    states = shown_by_sumo(scenario, light, timing, tmp_path)
    stages = [stage.state for stage in light_timing(scenario.network, light, timing).staging.stages]
    checker.check_basics(light, states, stages, timing)

    shown = checker.table(states)
    arrow, through = (light.program.phases[number].state.index("G") for number in (0, 1))
    assert 0 < len(checker.runs(shown[:, arrow] == "G")) < len(checker.runs(shown[:, through] == "G"))
