from types import SimpleNamespace

import numpy as np
import pytest

from greenband.envs.signals.reward import DelayReward
from greenband.scenarios.load import load_scenario
from greenband.scenarios.tools import run_tool
from greenband.sim.detectors.catchments import find_neighbours, nearest_lights
from greenband.sim.detectors.readings import APPROACH_READINGS, EXIT_FULL, EXIT_QUEUED, Detectors
from greenband.sim.detectors.zones import find_zones
from greenband.sim.sensed import SENSED

# One straight road, west to east, with lights at b and e. The approach to e is a chain of short lanes.
NODES = {"a": 0, "b": 300, "c": 380, "d": 400, "e": 410, "f": 700}


@pytest.fixture(scope="module")
def road(tmp_path_factory):
    folder = tmp_path_factory.mktemp("road")
    kinds = {"b": "traffic_light", "e": "traffic_light"}
    nodes = "".join(f'<node id="{n}" x="{x}" y="0" type="{kinds.get(n, "priority")}"/>' for n, x in NODES.items())
    edges = "".join(f'<edge id="{e}" from="{e[0]}" to="{e[1]}" speed="10"/>' for e in ("ab", "bc", "cd", "de", "ef"))
    (folder / "nodes.xml").write_text(f"<nodes>{nodes}</nodes>")
    (folder / "edges.xml").write_text(f"<edges>{edges}</edges>")
    (folder / "road.rou.xml").write_text('<routes><trip id="t" depart="0" from="ab" to="ef"/></routes>')
    run_tool("netconvert", "-n", folder / "nodes.xml", "-e", folder / "edges.xml", "-o", folder / "road.net.xml")
    return load_scenario(folder / "road.net.xml", [folder / "road.rou.xml"])


def frozen_env(road, *vehicles, range_m=200):
    """Vehicles are (edge, position_m, speed_mps)."""
    records = [(road.network.lane_index[f"{edge}_0"], m, mps, 0, 0 if mps else 9) for edge, m, mps in vehicles]
    free_slot = (-1, 0, 0, 0, 0)
    engine = SimpleNamespace(scenario=road, worlds=1, vehicles=np.array([[free_slot, *records]], SENSED))
    engine.slots_used = np.int32([len(records) + 1])
    engine.backlog = np.zeros((1, len(road.network.edges)), np.int32)
    detectors = Detectors(engine, road.lights, range_m)
    detectors.read()
    return SimpleNamespace(scenario=road, engine=engine, agents=2, lights=road.lights, detectors=detectors)


def read(road, *vehicles, **keys):
    return frozen_env(road, *vehicles, **keys).detectors


def seen_by(detectors, light):
    readings = zip(APPROACH_READINGS, detectors.approaches[0, light].tolist(), strict=True)
    return {name: value for name, value in readings if value and not name.endswith("_third")}


def test_an_approach_is_followed_across_short_lanes(road):
    detectors = read(road, ("de", 5, 0), ("cd", 5, 0), ("bc", 10, 0))
    assert seen_by(detectors, 1) == {"queued": 3, "stopped": 3, "queued_at_front": 1, "front_standing_s": 9}
    assert detectors.stopped.tolist() == [[False, True]]


def test_vehicles_beyond_the_range_are_not_seen(road):
    assert seen_by(read(road, ("ab", 95, 0), ("ab", 105, 1)), 0) == {"queued": 1}
    assert seen_by(read(road, ("ab", 105, 1), range_m=50), 0) == {}


def test_a_moving_vehicle_is_split_between_two_arrival_times(road):
    assert seen_by(read(road, ("ab", 275, 10)), 0) == pytest.approx({"arriving_in_2s": 0.75, "arriving_in_4s": 0.25})


def test_a_queue_behind_another_light_is_told_apart(road):
    detectors = read(road, ("ab", 280, 0))
    assert seen_by(detectors, 1) == {"upstream_queued": 1}
    assert detectors.stopped.tolist() == [[True, False]]


@pytest.mark.parametrize(("tail_m", "fullness"), [(5, 1), (30, 0.5), (70, 0)])
def test_an_exit_fills_as_its_queue_grows_back(road, tail_m, fullness):
    exit_ = read(road, ("bc", tail_m, 0), ("de", 5, 0), ("ef", 5, 0)).exits[0, 0]
    assert exit_[EXIT_QUEUED] == 2
    assert exit_[EXIT_FULL] == pytest.approx(fullness)


def test_lanes_belong_to_the_next_light_and_lights_know_their_neighbours(road):
    owners = nearest_lights(road.network, road.lights)
    assert [owners[road.network.lane_index[f"{edge}_0"]] for edge in ("ab", "bc", "de", "ef")] == [0, 1, 1, -1]
    assert find_neighbours(road.network, road.lights).tolist() == [[1], [0]]


def test_a_light_pays_for_its_own_road_and_for_those_that_its_queue_holds_up(road):
    waiting = [("ab", 299, 0), ("ab", 292, 0), ("ab", 10, 5), ("ef", 50, 0)]
    assert DelayReward(frozen_env(road, *waiting, ("bc", 70, 0)))().tolist() == [[-2.5, -1]]
    assert DelayReward(frozen_env(road, *waiting, ("bc", 5, 0)))().tolist() == [[-2.5, -3]]


def test_neighbours_in_a_grid_are_the_adjacent_lights():
    grid = load_scenario("grid")
    neighbours = find_neighbours(grid.network, grid.lights)
    assert sorted((neighbours >= 0).sum(axis=1)) == [2] * 4 + [3] * 8 + [4] * 4


def test_a_crossing_is_no_approach(tmp_path):
    network, routes = tmp_path / "a.net.xml", tmp_path / "a.rou.xml"
    shape = ["--grid", "--grid.number=1", "--grid.attach-length=100", "--tls.set=A0"]
    run_tool("netgenerate", *shape, "--sidewalks.guess", "--crossings.guess", "-o", network)
    routes.write_text('<routes><trip id="t" depart="0" from="left0A0" to="A0right0"/></routes>')
    scenario = load_scenario(network, [routes])
    assert scenario.lights[0].crossing_m.any()
    assert len(find_zones(scenario.network, scenario.lights, 200).approach_lanes) == 4


def test_vehicles_are_counted_in_each_third_of_the_range(road):
    detectors = read(road, ("de", 5, 0), ("cd", 5, 8), ("bc", 10, 0))
    assert detectors.approaches[0, 1, APPROACH_READINGS.index("near_third") :].tolist() == [2, 1, 0]
