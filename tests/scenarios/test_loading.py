"""Reading SUMO's files as users save them, and refusing what cannot be run."""

import pickle
import shutil
import xml.etree.ElementTree as ET
from contextlib import closing

import numpy as np
import pytest

from greenband.errors import UserError
from greenband.scenarios.lights import Phase, Program
from greenband.scenarios.load import load_scenario
from greenband.scenarios.programs import read_program, write_programs
from greenband.scenarios.tools import run_tool
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine
from tests.roads import crossroads, flow, outcomes, program, write

PHASES = [("GGgrrrGGgrrr", 20), ("yyyrrryyyrrr", 3), ("rrrGGgrrrGGg", 30), ("rrryyyrrryyy", 3)]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    routes = [flow("wc", "ce", 'period="10"'), flow("nc", "cs", 'period="20"')]
    return write(tmp_path_factory.mktemp("scenario"), crossroads(), routes, program(PHASES))


@pytest.fixture
def config(original, tmp_path):
    return shutil.copytree(original.parent, tmp_path / "copy") / original.name


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_lights_foes_and_demand_come_from_the_files(original):
    scenario = load_scenario(original.parent)
    (light,) = scenario.lights
    assert [(phase.state, phase.duration_s) for phase in light.program.phases] == PHASES
    north_straight, north_left, east_straight, south_straight = 1, 2, 4, 7
    assert light.foes[north_straight, east_straight]
    assert not light.foes[north_straight, south_straight]
    assert light.yields[north_left, south_straight]
    assert not light.yields[south_straight, north_left]
    assert (scenario.begin_s, scenario.end_s, len(scenario.demand.draws[0])) == (0, 300, 24 + 12)


def test_a_configuration_that_sumo_saved_may_name_files_with_spaces(config):
    config.with_name("a.rou.xml").rename(config.with_name("rush hour.rou.xml"))
    options = "-c", config.name, "-r", "rush hour.rou.xml", "--save-configuration", "saved.sumocfg"
    run_tool("sumo", *options, folder=config.parent)
    assert len(load_scenario(config.with_name("saved.sumocfg")).demand.draws[0]) == 24 + 12


def test_a_distribution_may_stand_in_for_the_default_type(config):
    mix = '<vType id="short" length="3" probability="3"/><vType id="long" length="9" probability="1"/>'
    edit(
        config.with_name("a.rou.xml"),
        "<routes>",
        f'<routes><vTypeDistribution id="DEFAULT_VEHTYPE">{mix}</vTypeDistribution>',
    )
    demand = load_scenario(config).demand
    lengths_m = [demand.types[kind].length_m for draw in demand.draws for kind in draw["type"]]
    assert set(lengths_m) == {3, 9}
    assert np.mean(lengths_m) == pytest.approx(4.5, abs=0.5)


BUS_STOP = '<stop edge="ce" endPos="50" duration="5"/><stop edge="ce" endPos="90" speed="5"/>'
CALIBRATOR = '<calibrator id="k" edge="ce" pos="9"><flow begin="0" end="9" speed="9"/></calibrator>'


@pytest.mark.parametrize(
    ("routes", "additional", "begin_s"),
    [
        ([flow("wc", "ce", 'period="40" line="7"', body=BUS_STOP)], "", 0),
        ([flow("wc", "ce", 'probability="1"')], "", 200),
        (['<trip id="late" depart="50" from="nc" to="cs"/>', flow("wc", "ce")], "", 0),
        (['<interval begin="20" end="60"><flow id="f" from="wc" to="ce" period="0.01"/></interval>'], "", 59),
        ([flow("wc", "ce")], CALIBRATOR, 0),
    ],
    ids=["a bus line", "a random flow that began earlier", "out of order", "an interval", "a calibrator"],
)
def test_both_engines_find_the_same_vehicles(tmp_path, routes, additional, begin_s):
    config = write(tmp_path, crossroads(), routes, additional, ["--sidewalks.guess"], {"begin": begin_s})
    config.with_name("a.rou.xml").rename(config.with_name("a.rou"))
    edit(config, "a.rou.xml", "a.rou")
    scenario = load_scenario(config)
    fast, sumo = (outcomes(engine, scenario)[0].figures() for engine in ("fast", "sumo"))
    assert fast["vehicles"] == sumo["vehicles"]
    assert fast["arrived"] == pytest.approx(sumo["arrived"], rel=0.15, abs=1)


def test_a_switch_by_time_of_day_does_not_replace_the_program_under_test(config):
    switch = '<WAUT id="day" refTime="0" startProg="own"><wautSwitch time="20" to="0"/></WAUT>'
    edit(
        config.with_name("a.add.xml"),
        "</additional>",
        f'{switch}<wautJunction wautID="day" junctionID="c"/></additional>',
    )
    with closing(open_engine("sumo", load_scenario(config))) as engine:
        engine.reset(0, Episode(0, programs={"c": Program((Phase("r" * 12, 60),))}))
        engine.finish()
        assert engine.outcome(0).throughput == {"c": 0}


def test_without_an_end_a_run_lasts_half_an_hour_beyond_the_last_departure(config):
    edit(config, '<end value="300"/>', "")
    assert load_scenario(config).end_s == 230 + 1800


def test_the_sumo_engine_gives_the_delay_of_plain_sumo_on_each_seed(config):
    edit(config, '"300"', '"120"')
    edit(config.with_name("a.rou.xml"), 'period="10"', 'period="1"')  # some never get in
    scenario = load_scenario(config)
    counted = ("--tripinfo-output.write-unfinished", "--tripinfo-output.write-undeparted", "--time-to-teleport=-1")
    for seed, outcome in enumerate(outcomes("sumo", scenario, seeds=2)):
        run_tool("sumo", "-c", config, "--seed", seed, "--tripinfo-output=trips.xml", *counted, folder=config.parent)
        trips = ET.parse(config.with_name("trips.xml")).findall("tripinfo")
        delays_s = [float(trip.get("timeLoss")) + float(trip.get("departDelay")) for trip in trips]
        assert (outcome.vehicles, outcome.delay_s) == (len(trips), pytest.approx(np.mean(delays_s)))
        assert np.any(outcome.trips["origin"] < 0)


def test_a_scenario_runs_without_its_files_and_writes_none_of_its_outputs(config, tmp_path):
    loop = '<additional><inductionLoop id="{}" lane="wc_0" pos="9" period="60" file="{}"/></additional>'
    (config.parent / "parts").mkdir()
    (config.parent / "parts" / "loop.xml").write_text(loop.format("inner", tmp_path / "absolute.xml"))
    edit(config.with_name("a.add.xml"), "</additional>", '<include href="parts/loop.xml"/></additional>')
    edit(config, "</configuration>", f'<fcd-output value="{tmp_path / "fcd.xml"}"/></configuration>')
    scenario = pickle.loads(pickle.dumps(load_scenario(config)))
    shutil.rmtree(config.parent)
    assert outcomes("sumo", scenario)[0].vehicles == 36
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(original, config, encoding):
    (config.parent / "Straßen").mkdir()
    config.with_name("a.rou.xml").rename(config.parent / "Straßen" / "a b.rou.xml")
    edit(config, '"a.rou.xml"', r'" Straßen\a b.rou.xml "')
    declared = {"utf-8-sig": "UTF-8", "utf-16": "UTF-16", "cp1252": "windows-1252"}[encoding]
    for path in (config, config.with_name("a.add.xml"), config.with_name("a.net.xml")):
        body = ET.tostring(ET.parse(path).getroot(), encoding="unicode")
        path.write_text(f'<?xml version="1.0" encoding="{declared}"?>\n<!-- é -->\n{body}', encoding, newline="\r\n")
    delays_s = [outcomes("fast", load_scenario(each))[0].delay_s for each in (original, config)]
    assert delays_s[0] == delays_s[1]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("a.sumocfg", "a.net.xml", "b.net.xml", "cannot read .*b.net.xml"),
        ("a.sumocfg", "</configuration>", "", "a.sumocfg is not valid XML"),
        ("a.sumocfg", "<end ", "<ende ", "ende"),
        ("a.sumocfg", '"300"', '"soon"', "soon"),
        ("a.sumocfg", '"300"', '"1e9"', "more than 604,800 seconds"),
        ("a.sumocfg", '<route-files value="a.rou.xml"/>', "", "no vehicles"),
        ("a.sumocfg", '<end value="300"/>', '<begin value="900"/><end value="1000"/>', "no vehicle departs"),
        ("a.net.xml", "</net>", "", "a.net.xml is not valid XML"),
        ("a.rou.xml", 'to="ce"', 'to="nowhere"', "nowhere"),
        ("a.rou.xml", 'period="10"', 'period="1,5"', "period|1,5"),
        ("a.rou.xml", 'period="10"', 'number="999999999"', "more than 2,000,000 vehicles"),
        ("a.add.xml", 'state="GGgrrrGGgrrr"', 'state="GG"', "SUMO: .*'c'"),
        ("a.add.xml", "</additional>", '<include href="a.add.xml"/></additional>', "includes itself"),
    ],
)
def test_a_fault_gets_one_line_that_names_it(config, file, old, new, cause):
    edit(config.with_name(file), old, new)
    with pytest.raises(UserError, match=cause) as error:
        load_scenario(config)
    assert "\n" not in str(error.value)


def test_a_mistyped_light_gets_the_nearest_name(original):
    with pytest.raises(UserError, match="no traffic light 'C1'; did you mean 'c'"):
        load_scenario(original).select_lights(["C1"])


def test_written_programs_read_back_and_ids_stay_text(original, tmp_path):
    own, name = load_scenario(original).lights[0].program, '"><phase &'
    write_programs(tmp_path / "plan.xml", {name: own})
    (logic,) = ET.parse(tmp_path / "plan.xml").getroot()
    assert (logic.get("id"), read_program(logic)) == (name, own)


def test_the_published_delay_of_cologne8(data):
    (outcome,) = outcomes("sumo", load_scenario(data / "signals" / "cologne8"))
    assert (round(outcome.delay_s, 3), outcome.vehicles) == (49.325, 2046)
