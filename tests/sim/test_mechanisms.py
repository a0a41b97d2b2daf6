"""Each way in which drivers lose time, in the fast engine against SUMO or a hand calculation."""

import numpy as np
import pytest

from greenband.scenarios.load import load_scenario
from tests.roads import EXACT, crossroads, edge, flow, node, outcomes, program, trace, write

ROAD = [node("a", 0, 0), node("c", 300, 0, "traffic_light"), node("b", 400, 0)], [edge("ac"), edge("cb")]


def build(folder, *arguments, **options):
    return load_scenario(write(folder, *arguments, **options))


def means(scenario, figure, seeds=4):
    """A figure's mean in the fast engine, which can afford more seeds, and in SUMO."""
    runs = (outcomes("fast", scenario, 4 * seeds), outcomes("sumo", scenario, seeds))
    return [np.mean([figure(outcome) for outcome in each]) for each in runs]


def arrivals(scenario, origin):
    edge_index = scenario.network.edge_index[origin]
    return lambda outcome: np.sum((outcome.trips["origin"] == edge_index) & (outcome.trips["destination"] >= 0))


def test_a_queue_forms_and_leaves_on_the_same_trajectories_as_in_sumo(tmp_path):
    lights = program([("r", 50), ("G", 40), ("y", 3)])
    scenario = build(tmp_path, ROAD, [EXACT, flow("ac", "cb", 'period="3"', end=45)], lights, options={"end": 85})
    for fast, sumo in zip(trace("fast", scenario), trace("sumo", scenario), strict=True):
        assert len(fast) == len(sumo)
        assert np.sort(fast["speed_mps"]) == pytest.approx(np.sort(sumo["speed_mps"]), abs=0.15)


def test_start_up_loss_of_the_first_vehicle_is_what_its_acceleration_costs(tmp_path):
    vehicle = '<trip id="v" depart="0" from="ac" to="cb" departPos="299" departSpeed="0"/>'
    scenario = build(tmp_path, ROAD, [EXACT, vehicle], program([("r", 11), ("G", 40)]))
    accelerating_s = sum(1 - 2.6 * second / 13.89 for second in range(1, 6))
    assert outcomes("fast", scenario)[0].delay_s == pytest.approx(10 + accelerating_s, abs=0.01)


@pytest.mark.parametrize("step_s", [1, 0.2])
def test_saturation_flow(tmp_path, step_s):
    lights, options = program([("r", 30), ("G", 27), ("y", 3)]), {"end": 600, "step-length": step_s}
    scenario = build(tmp_path, ROAD, [flow("ac", "cb", 'period="1.5"', end=600)], lights, options=options)
    fast, sumo = means(scenario, lambda outcome: outcome.throughput["c"], seeds=2)
    assert fast == pytest.approx(sumo, rel=0.03)


def test_a_driver_stops_at_yellow_only_if_normal_braking_is_enough(tmp_path):
    # From 13.89 m/s, braking by 4.5 m/s each second covers 9.39 + 4.89 + 0.39 = 14.67 m.
    passed = []
    for distance_m in (14, 16):
        vehicle = f'<trip id="v" depart="0" from="ac" to="cb" departPos="{300 - distance_m}" departSpeed="13.89"/>'
        lights = program([("G", 1), ("y", 3), ("r", 60)])
        scenario = build(tmp_path / str(distance_m), ROAD, [EXACT, vehicle], lights, options={"end": 20})
        passed.append([outcomes(engine, scenario)[0].throughput["c"] for engine in ("fast", "sumo")])
    assert passed == [[1, 1], [0, 0]]


def test_permitted_left_turns_find_as_many_gaps(tmp_path):
    demand = [flow("wc", "cn", 'period="3"', end=900), flow("ec", "cw", 'period="6"', end=900)]
    scenario = build(tmp_path, crossroads(), demand, options={"end": 900})
    fast, sumo = means(scenario, arrivals(scenario, "wc"))
    assert sumo < 150  # half of those who want to
    assert fast == pytest.approx(sumo, rel=0.1)


@pytest.mark.parametrize("kind", ["priority", "priority_stop", "allway_stop", "right_before_left", "zipper"])
def test_a_minor_road_merges_as_many_vehicles(tmp_path, kind):
    nodes = [node("a", 0, 0), node("m", 200, 0, kind), node("b", 400, 0), node("s", 100, -150)]
    edges = [edge("am", extra='priority="2"'), edge("mb", extra='priority="2"'), edge("sm", extra='priority="1"')]
    demand = [flow("am", "mb", 'probability="0.17"', end=900), flow("sm", "mb", 'period="2"', end=900)]
    scenario = build(tmp_path, (nodes, edges), demand, options={"end": 900})
    fast, sumo = means(scenario, lambda outcome: outcome.figures()["arrived"])
    assert fast == pytest.approx(sumo, rel=0.2 if kind == "zipper" else 0.1)  # see the known gaps in docs/engines.md


def test_a_queue_spills_back_to_the_entry_and_the_rest_wait_outside(tmp_path):
    scenario = build(tmp_path, ROAD, [flow("ac", "cb", 'period="2"', end=300)], program([("r", 400), ("G", 10)]))
    for engine in ("fast", "sumo"):
        trips = outcomes(engine, scenario)[0].trips
        assert (len(trips), np.sum(trips["origin"] >= 0)) == (150, 300 // 7.5)  # each takes 5 m and a gap of 2.5 m
        assert trips["depart_delay_s"][trips["origin"] < 0].min() == 2


def test_a_junction_is_kept_clear_when_its_exit_is_full(tmp_path):
    nodes, edges = crossroads("priority", arm_m=100, extra='priority="1"')
    nodes = [*nodes[:2], node("e", 40, 0, "traffic_light"), *nodes[3:], node("f", 140, 0)]
    edges = [edge("wc", extra='priority="2"'), edge("ce", extra='priority="2"'), edge("ef"), *edges[4:]]
    demand = [flow("wc", "ef", 'period="3"'), flow("nc", "cs", 'period="10"')]
    scenario = build(tmp_path, (nodes, edges), demand, program([("r", 400), ("G", 10)], light="e"))
    inside = [index for index, lane in enumerate(scenario.network.lanes) if lane.id.startswith(":")]
    assert not np.isin(trace("fast", scenario)[-1]["lane"], inside).any()
    assert means(scenario, arrivals(scenario, "nc"), seeds=1) == [24, 24]


def test_a_lane_drop_lets_as_many_through(tmp_path):
    roads = [node("a", 0, 0), node("m", 300, 0), node("b", 500, 0)], [edge("am", lanes=2), edge("mb")]
    demand = [flow("am", "mb", 'period="1.2" departLane="random"', end=600)]
    scenario = build(tmp_path, roads, demand, options={"end": 600})
    fast, sumo = means(scenario, arrivals(scenario, "am"))
    assert fast == pytest.approx(sumo, rel=0.1)


@pytest.mark.parametrize("how", ["", 'departSpeed="0"', 'departSpeed="max" departLane="free"', 'departLane="1"'])
def test_insertion_keeps_up_with_the_same_flow(tmp_path, how):
    roads = [node("a", 0, 0), node("b", 300, 0)], [edge("ab", lanes=2)]
    scenario = build(tmp_path, roads, [flow("ab", "ab", f'period="0.5" {how}', end=300)])
    fast, sumo = means(scenario, lambda outcome: np.sum(outcome.trips["origin"] >= 0), seeds=2)
    assert fast == pytest.approx(sumo, rel=0.06)


def test_a_bus_stop_takes_its_time_but_counts_as_no_delay(tmp_path):
    bus = '<trip id="bus" depart="0" from="ac" to="cb"><stop busStop="stop" duration="20"/></trip>'
    stop = '<busStop id="stop" lane="ac_0" startPos="100" endPos="120"/>'
    scenario = build(tmp_path, ROAD, [EXACT, bus], stop + program([("G", 400)]))
    fast, sumo = (outcomes(engine, scenario)[0] for engine in ("fast", "sumo"))
    assert fast.travel_time_s == pytest.approx(sumo.travel_time_s, abs=1)
    assert fast.travel_time_s > 20 + 395 / 13.89
    assert [fast.delay_s, sumo.delay_s] == pytest.approx([0, 0], abs=1)


def test_trips_go_round_a_jam_as_in_sumo(tmp_path):
    nodes = [node("a", 0, 0), node("b", 100, 0), node("c", 300, 0, "traffic_light"), node("d", 500, 0)]
    nodes += [node("x", 300, 150), node("z", 600, 0)]
    edges = [edge(name) for name in ("ab", "bc", "cd", "bx", "xd", "dz")]
    lights = program([("r", 75), ("G", 12), ("y", 3)])
    scenario = build(tmp_path, (nodes, edges), [flow("ab", "dz", 'period="6"', end=900)], lights, options={"end": 900})
    fast, sumo = means(scenario, lambda outcome: outcome.throughput["c"], seeds=2)
    assert sumo < 60  # the light could serve 70 of the 150
    assert fast == pytest.approx(sumo, rel=0.25)


def test_a_vehicle_that_stands_for_ten_minutes_is_a_gridlock(tmp_path):
    vehicle = '<trip id="v" depart="0" from="ac" to="cb" departPos="299" departSpeed="0"/>'
    found = []
    for red_s in (595, 605):
        lights = program([("r", red_s), ("G", 400)])
        scenario = build(tmp_path / str(red_s), ROAD, [vehicle], lights, options={"end": 700})
        found.append([outcomes(engine, scenario)[0].gridlock for engine in ("fast", "sumo")])
    assert found == [[False, False], [True, True]]
