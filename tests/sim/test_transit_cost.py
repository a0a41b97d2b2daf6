import dataclasses
import json

import numba
import numpy as np
import pytest

from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.synthetic import generate_city
from greenband.scenarios.transit.task import Task
from greenband.search.transit.moves import MOVE_COUNT, propose
from greenband.search.transit.start import feasible_network
from greenband.sim.transit.draft import REFUSED, attempt, new_draft
from greenband.sim.transit.layout import new_change
from greenband.sim.transit.problem import compile_task
from greenband.sim.transit.score import broken_limits, score_routes, unpack_routes
from tests.transit import make_city, plain_trips, street


def test_a_transfer_costs_five_minutes():
    score = score_routes(street(4, demand={(0, 1): 3, (0, 3): 1}), [[0, 1, 2], [3, 2]])
    assert score.mean_trip_min == (3 * 1 + 1 * (3 + 5)) / 4
    assert (score.route_time_min, score.transfer_shares, score.feasible) == (3, (0.75, 0.25, 0, 0), True)


def test_a_tie_in_decimal_minutes_goes_to_fewer_transfers():
    city = make_city({(0, 1): 0.1, (1, 2): 0.2, (0, 3): 2.2, (3, 2): 3.1}, demand={(0, 2): 1})
    score = score_routes(city, [[0, 1], [1, 2], [0, 3, 2]])
    assert (score.mean_trip_min, score.transfer_shares[0]) == (pytest.approx(5.3), 1)


def test_each_direction_has_its_own_time():
    score = score_routes(make_city({(0, 1): 2, (1, 0): 4}, demand={(1, 0): 1}), [[0, 1]])
    assert (score.mean_trip_min, score.route_time_min) == (4, 3)


def test_violations_are_named_and_no_mean_hides_impossible_trips():
    score = score_routes(street(5, terminals=[0, 4]), [[0, 2], [0, 1, 0], [3], []])
    assert score.mean_trip_min is None
    assert score.impossible_share == 18 / 20
    assert {
        "route 1 has no road from 0 to 2",
        "route 1 ends at stop 2, which is no terminal",
        "route 2 visits stop 0 more than once",
        "route 3 has fewer than two stops",
        "no route serves stop 4",
        "18 trips are impossible, such as 0 to 2",
    } <= set(score.violations)


def test_limits_are_checked_only_when_given():
    routes = [[0, 1], [1, 2, 3, 4]]
    assert broken_limits(routes, None, None, None, [[1, 0]]) == []
    assert len(broken_limits(routes, 3, 3, 3, [[0, 2]])) == 4


@pytest.mark.parametrize("seed", range(40))
def test_the_evaluator_agrees_with_dijkstra(seed):
    rng = np.random.default_rng(seed)
    city = generate_city(int(rng.integers(2, 25)), rng)
    uphill = rng.integers(0, 3, city.link_min.shape) / 2
    city = dataclasses.replace(city, link_min=city.link_min + uphill, demand=city.demand * rng.random(uphill.shape))
    routes = [[start] for start in rng.integers(city.stop_count, size=rng.integers(1, 15)).tolist()]
    for route in routes * 8:
        route += rng.permutation(np.setdiff1d(city.roads[[route[-1]]].indices, route))[:1].tolist()
    transfer_min = rng.choice([0, 0.3, 5])

    score, trips = score_routes(city, routes, transfer_min), plain_trips(city, routes, transfer_min)
    shares, mean_min = np.zeros(4), 0
    for pair, (minutes, transfers) in trips.items():
        shares[min(transfers, 3)] += city.demand[pair] / city.demand.sum()
        mean_min += minutes * city.demand[pair] / city.demand.sum()
    assert score.transfer_shares == pytest.approx(shares)
    assert score.impossible_share == pytest.approx(1 - shares.sum())
    assert score.mean_trip_min == (pytest.approx(mean_min) if len(trips) == city.stop_count**2 else None)


@pytest.mark.parametrize(("stops", "routes", "transfer_min"), [(12, 4, 5), (40, 9, 0), (70, 12, 5), (130, 70, 2)])
def test_incremental_tables_equal_fresh_ones_after_taken_and_refused_changes(stops, routes, transfer_min):
    rng = np.random.default_rng(stops)
    city = generate_city(stops, rng)
    task = Task(dataclasses.replace(city, link_min=np.ceil(city.link_min)), routes, 2, 14, 0.8, transfer_min)
    problem = compile_task(task)
    draft, change = new_draft(problem, *feasible_network(task, problem, [], rng)), new_change(problem)
    rises = []
    for move in rng.integers(MOVE_COUNT, size=1500).tolist():
        if propose(problem, draft.layout, move, change):
            allowance = rng.choice([0, 1e-3, 1e-2])
            rises.append(attempt(problem, draft, change, allowance))
            assert rises[-1] == REFUSED or rises[-1] <= allowance + 1e-12
        if len(rises) % 50 == 0:
            fresh = new_draft(problem, draft.layout.stops, draft.layout.lengths)
            assert np.array_equal(draft.trips.trip, fresh.trips.trip)
            assert np.array_equal(draft.trips.ride, fresh.trips.ride)
    assert 0.05 < np.mean(np.array(rises) == REFUSED) < 0.95
    score = score_routes(task.city, unpack_routes(draft.layout.stops, draft.layout.lengths), transfer_min)
    assert draft.cost[0] == pytest.approx(task.cost(score.mean_trip_min, score.route_time_min))


def test_a_read_only_city_needs_no_second_compilation():
    city = street(4)
    for array in city.terminal, *city.shortest_drives:
        array.flags.writeable = False
    assert numba.typeof(compile_task(Task(city, 1, 2, 4))) == numba.typeof(compile_task(Task(street(4), 1, 2, 4)))


@pytest.mark.parametrize("name", ["mandl", "mumford0", "mumford1", "mumford3"])
def test_published_route_sets_are_reproduced(data, name):
    city = load_city(data / "transit" / name)
    for published in map(json.loads, (data / "transit" / name / "published.jsonl").read_text().splitlines()):
        score = score_routes(city, [[stop - 1 for stop in route] for route in published["routes"]])
        assert round(score.mean_trip_min, 4) == published["mean_trip_min"]
        assert score.route_time_min == published["route_time_min"]
        assert score.feasible
