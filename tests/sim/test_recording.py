"""Each movement's delay and queue, on traffic that can be worked out by hand and against SUMO's own totals."""

import base64
import zlib
from contextlib import closing

import numpy as np
import pytest

from greenband.scenarios.lights import Phase, Program
from greenband.scenarios.load import load_scenario
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.sim.engine import Episode
from greenband.sim.recording.engine import RecordingEngine
from greenband.sim.recording.layout import describe_layout
from tests.roads import EXACT, crossroads, edge, node, program, write

# Three cars drive east through both lights. At the first, 40 come from the south, more than the road holds.
ROUTES = """<routes>
    <vType id="steady" sigma="0" speedDev="0"/>
    <flow id="east" type="steady" begin="0" end="12" number="3" departSpeed="max" from="c0r1-c1r1" to="c2r1-c3r1"/>
    <flow id="north" type="steady" begin="0" end="80" number="40" departSpeed="max" from="c1r0-c1r1" to="c1r1-c1r2"/>
</routes>"""
EAST, NORTH = "rrrGGgrrrGGg", "GGgrrrGGgrrr"
PROGRAMS = {"c1r1": Program((Phase(EAST, 900),)), "c2r1": Program((Phase(NORTH, 90), Phase(EAST, 900)))}


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    folder, streets = tmp_path_factory.mktemp("two-lights"), [Street(at_m, (1, 1), speed_mps=10) for at_m in (0, 200)]
    config = write_street_grid(folder, "two", streets, streets[:1], duration_s=150)
    (folder / "two.rou.xml").write_text(ROUTES)
    return load_scenario(config)


@pytest.fixture(scope="module")
def outcomes(scenario):
    """Of a filmed seed, a measured one and one that is not recorded."""
    results = []
    with closing(RecordingEngine(scenario, 1, (), 1)) as engine:
        for seed in (0, 1, 3):
            engine.reset(0, Episode(seed, programs=PROGRAMS))
            engine.finish()
            results.append(engine.outcome(0))
    return results


@pytest.fixture(scope="module")
def layout(scenario):
    return describe_layout(scenario)


def figures(layout, recording, light, bound):
    names = [(each["light"], each["bound"], each["turn"]) for each in layout["movements"]]
    index = names.index((light, bound, "through"))
    return [recording[name][index] for name in ("vehicles", "total_delay_s", "queue_m")]


def unpack(text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i4").cumsum()


def test_delay_and_queue_go_to_the_light_that_causes_them(layout, outcomes):
    """The cars reach the second light at about 44, 48 and 52 s, and leave it 1.5 s apart from 90 s."""
    for outcome in outcomes[:2]:
        assert figures(layout, outcome.recording, 0, "Eastbound") == [3, pytest.approx(0, abs=1), 0]
        vehicles, delay_s, queue_m = figures(layout, outcome.recording, 1, "Eastbound")
        assert (vehicles, delay_s / 3) == (3, pytest.approx(45, abs=2))
        assert queue_m == pytest.approx(1 + 3 * 5 + 2 * 2.5, abs=0.5)
        assert outcome.recording["light_vehicles"] == [43, 3]


def test_a_vehicle_that_stands_at_one_light_is_not_in_the_queue_of_the_next(tmp_path, layout):
    streets = [Street(at_m, (1, 1), speed_mps=10) for at_m in (0, 200)]
    config = write_street_grid(tmp_path, "two", streets, streets[:1], duration_s=150)
    stop = '<stop lane="c1r1-c2r1_0" endPos="10" duration="60"/>'
    slow = f'<trip id="a" depart="0" from="c0r1-c1r1" to="c2r1-c3r1">{stop}</trip>'
    held = '<trip id="b" depart="3" from="c0r1-c1r1" to="c2r1-c3r1"/>'
    (tmp_path / "two.rou.xml").write_text(f"<routes>{slow}{held}</routes>")
    with closing(RecordingEngine(load_scenario(config), 1, (), 1)) as engine:
        engine.reset(0, Episode(1, programs=dict.fromkeys(PROGRAMS, PROGRAMS["c1r1"])))
        engine.finish()
        assert figures(layout, engine.outcome(0).recording, 1, "Eastbound") == [2, pytest.approx(0, abs=5), 0]


def test_vehicles_that_never_get_through_or_in_are_counted(layout, outcomes):
    outcome = outcomes[0]
    vehicles, _, queue_m = figures(layout, outcome.recording, 0, "Northbound")
    assert (outcome.trips["origin"] < 0).any()
    assert (vehicles, queue_m) == (40, pytest.approx(240, abs=10))
    assert sum(outcome.recording["total_delay_s"]) == pytest.approx(outcome.delay_s * outcome.vehicles, rel=0.005)


def test_recording_changes_no_result(outcomes):
    assert outcomes[0].figures() == outcomes[1].figures() == outcomes[2].figures()
    assert ["film" in outcome.recording for outcome in outcomes[:2]] == [True, False]
    assert outcomes[2].recording is None


def test_the_film_shows_the_first_car_leaving_as_its_light_turns_green(layout, outcomes):
    film, [corridor] = outcomes[0].recording["film"], layout["corridors"]
    assert [stop["at_m"] - corridor["stops"][0]["at_m"] for stop in corridor["stops"]] == pytest.approx([0, 200])
    stop, starts_m = corridor["stops"][1], dict(corridor["lane_starts_m"])
    frames = unpack(film["frame_count"])[0]
    lanes, positions_dm = unpack(film["lane"])[:frames], unpack(film["position_dm"])[:frames]
    along_m = np.array([starts_m[lane] for lane in lanes]) + positions_dm / 10
    letters = unpack(film["letters"]).reshape(-1, film["frames"])[stop["signals"][0]]
    assert film["from_s"] + np.argmax(letters == ord("G")) == film["from_s"] + np.argmax(along_m > stop["at_m"]) == 91


def test_a_vehicle_that_parks_and_is_given_another_route_counts_where_it_went(tmp_path):
    """The new route begins at its second edge, and turns north at a light that stays red until 100 s."""
    nodes, edges = crossroads(arm_m=100)
    roads = [*nodes, node("v", -400, 0)], [*edges, edge("vw")]
    stop = '<stop lane="vw_0" endPos="100" duration="20" parking="true"/>'
    car = f'<vehicle id="a" depart="0"><route edges="vw wc ce"/>{stop}</vehicle>'
    detour = '<route id="north" edges="wc cn"/><rerouter id="r" edges="wc"><interval begin="0" end="999">'
    detour += '<routeProbReroute id="north"/></interval></rerouter>' + program([("r" * 12, 100), ("g" * 12, 100)])
    scenario = load_scenario(write(tmp_path, roads, [EXACT, car], detour))
    with closing(RecordingEngine(scenario, 1, (), 1)) as engine:
        engine.reset(0, Episode(0))
        engine.finish()
        outcome = engine.outcome(0)
    recording, movements = outcome.recording, describe_layout(scenario)["movements"]
    [index] = np.flatnonzero(recording["vehicles"])
    assert (movements[index]["turn"], recording["queue_m"][index]) == ("left", 6)
    assert recording["total_delay_s"][index] == pytest.approx(outcome.delay_s, abs=0.5)
    assert 0 <= unpack(recording["film"]["position_dm"]).min() <= unpack(recording["film"]["position_dm"]).max() < 3000
