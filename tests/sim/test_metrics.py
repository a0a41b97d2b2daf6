"""The five metrics, on traffic that can be worked out by hand, from both engines."""

from contextlib import closing

import pytest

from greenband.scenarios.lights import Phase, Program
from greenband.scenarios.load import load_scenario
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine
from greenband.sim.metrics import MeteredEngine

ROUTES = """<routes>
    <vType id="steady" sigma="0" speedDev="0"/>
    <trip id="eastbound" type="steady" depart="0" departSpeed="max" from="c0r1-c1r1" to="c1r1-c2r1"/>
    <trip id="northbound" type="steady" depart="0" departSpeed="max" from="c1r0-c1r1" to="c1r1-c1r2"/>
</routes>"""
EAST_FIRST = Program((Phase("rrrGGgrrrGGg", 57), Phase("rrryyyrrryyy", 3), Phase("GGgrrrGGgrrr", 900)))


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    folder, street = tmp_path_factory.mktemp("two-cars"), Street(0, (1, 1), speed_mps=10)
    config = write_street_grid(folder, "two-cars", [street], [street], duration_s=120)
    (folder / "two-cars.rou.xml").write_text(ROUTES)
    return load_scenario(config)


@pytest.mark.parametrize("name", ["fast", "sumo"])
def test_one_car_drives_through_and_one_waits_for_a_minute(scenario, name):
    """Each drives 500 m at 10 m/s. The second stops after 26 s, goes on at 60 s, and needs 27 s more."""
    with closing(MeteredEngine(open_engine(name, scenario), scenario.lights)) as engine:
        for _ in range(2):  # a reset forgets the first run
            engine.reset(0, Episode(0, programs={"c1r1": EAST_FIRST}))
            engine.finish()
        figures = engine.outcome(0).figures()
    assert figures["key_route_time_s"] == pytest.approx((50 + 87) / 2, abs=1.5)
    assert figures["mean_speed_mps"] == pytest.approx(1000 / (50 + 87), rel=0.03)
    assert figures["throughput"] == figures["lights"]["c1r1"]["throughput"] == 2
    assert figures["wait_disparity_s"] == pytest.approx(60 - 26, abs=2)
    assert figures["lights"]["c1r1"]["total_delay_s"] == pytest.approx(87 - 50, abs=2)
    assert figures["speed_change_s"] == pytest.approx(3 / 2, abs=0.6)  # braking from 10 m/s at 4.5 m/s²
