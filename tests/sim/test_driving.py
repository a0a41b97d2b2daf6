from contextlib import closing

import numpy as np
import pytest

from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case
from greenband.scenarios.eco.roads import build_roads
from greenband.scenarios.tools import run_tool
from greenband.sim.emissions import HBEFA4, PHEMLIGHT5, co2_gps, emission_table
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine


@pytest.mark.parametrize(("model", "idle_gps"), [(HBEFA4, 1.521), (PHEMLIGHT5, 0.752)])
def test_emissions_are_sumos_but_never_below_idle(tmp_path, model, idle_gps):
    between_our_points = "--v-min=2.3 --v-max=25 --v-step=3.1 --a-min=-2.93 --a-max=1.5 --a-step=0.73"
    options = f"-e {model} {between_our_points} --s-min=-3.4 --s-max=4 --s-step=1.7 -o map.csv"
    run_tool("emissionsMap", *options.split(), folder=tmp_path)
    lines = [line.split(";") for line in (tmp_path / "map.csv").read_text().splitlines() if ";CO2;" in line]
    sumo_gps = np.array([float(line[4]) / 1000 for line in lines])
    ours_gps = np.array([co2_gps(emission_table(model), *map(float, line[:3])) for line in lines])
    assert (sumo_gps == 0).any()
    assert ours_gps[sumo_gps == 0].min() == pytest.approx(idle_gps, abs=1e-3)
    assert ours_gps[sumo_gps > 2.5] == pytest.approx(sumo_gps[sumo_gps > 2.5], rel=0.02)
    assert ours_gps.sum() == pytest.approx(sumo_gps.clip(min=idle_gps).sum(), rel=0.005)


@pytest.mark.parametrize("name", ["fast", "sumo"])
def test_a_vehicle_drives_the_given_acceleration_until_it_is_left_to_its_driver(name):
    scenario = build_roads([Case(Approach(500, 1, 0, 14, 1800, 60, 10), 1, 0, 1)], seed=0).scenario
    lights, driven = np.zeros((1, 1, 1), np.uint8), []
    with closing(open_engine(name, scenario)) as engine:
        engine.reset(0, Episode(0))
        engine.advance(lights)
        for wanted in (-2, 0.5, -50, np.nan):
            engine.advance(lights, np.full((1, engine.slots_used[0]), wanted, np.float32))
            driven.append(engine.vehicles[0][engine.vehicles["lane"][0] >= 0][0].copy())
    assert [each["accel_mps2"] for each in driven[:2]] == pytest.approx([-2, 0.5], abs=1e-4)
    assert [each["speed_mps"] for each in driven[2:]] == pytest.approx([0, 1.5], abs=1e-3)
