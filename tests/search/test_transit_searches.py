import dataclasses
import json
import time
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest

from greenband.errors import UserError
from greenband.evaluation.transit import pareto_front
from greenband.policies.transit.builder import RandomChooser
from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.request import make_task
from greenband.scenarios.transit.settings import Limits
from greenband.scenarios.transit.synthetic import generate_city, generate_task
from greenband.scenarios.transit.task import Task
from greenband.search.transit.methods import METHODS, Budget
from greenband.sim.transit.score import score_routes
from tests.transit import assert_feasible, make_city, street

RING = make_city({(0, 1): 2, (1, 2): 3, (2, 3): 2, (3, 4): 4, (4, 5): 1, (5, 0): 6, (1, 4): 2.5})
STAR = make_city({(0, leaf): 1 for leaf in range(1, 6)})


def run(task, evaluations, method="annealing", seed=0):
    search = METHODS[method](task, np.random.default_rng(seed), RandomChooser)
    Budget(evaluations=evaluations).spend(search, time.monotonic)
    assert search.evaluations == evaluations
    return search


def cost(task, routes):
    score = score_routes(task.city, routes)
    return task.cost(score.mean_trip_min, score.route_time_min) if score.feasible else np.inf


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
def test_annealing_finds_the_optimum_that_enumeration_does(alpha):
    paths = [[stop] for stop in range(6)]
    for path in paths:
        onward = [stop for stop in RING.roads[[path[-1]]].indices.tolist() if stop not in path]
        paths += [[*path, stop] for stop in onward if len(path) < 4]
    task, routes = Task(RING, 2, 2, 4, alpha), [path for path in paths if path[0] < path[-1]]
    optimum = min(cost(task, list(pair)) for pair in combinations_with_replacement(routes, 2))
    assert cost(task, run(task, 5000).best()) == pytest.approx(optimum)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(4))
def test_every_method_respects_limits_terminals_and_kept_lines(method, seed):
    rng = np.random.default_rng(seed)
    task = generate_task(24, rng)
    lines = run(task, 1).best()
    terminal = np.isin(np.arange(24), [end for line in lines for end in (line[0], line[-1])])
    task = dataclasses.replace(task, city=dataclasses.replace(task.city, terminal=terminal), keep=lines[:1])
    assert_feasible(task, run(task, 3 if method == "lc-100" else 303, method).best())


@pytest.mark.parametrize("method", ["annealing", "ea", "nea-random"])
def test_a_search_never_ends_worse_than_today_s_network_and_resumes_from_its_state(method):
    task = Task(generate_city(30, np.random.default_rng(1)), 6, 3, 10)
    today = run(task, 1000, method)
    assert cost(task, today.best()) < cost(task, run(task, 1, method).best())
    onward = run(dataclasses.replace(task, start=today.best()), 100, method, seed=1)
    assert cost(task, onward.best()) <= cost(task, today.best()) + 1e-4
    onward.restore(json.loads(json.dumps(today.state())))
    assert onward.best() == today.best()


def test_a_seed_and_a_number_of_evaluations_fix_the_result():
    task = generate_task(30, np.random.default_rng(2))
    assert run(task, 3000).best() == run(task, 3000).best() != run(task, 3000, seed=1).best()


def test_limits_without_any_slack_are_met():
    blocks = {(stop, stop + step): 1 for stop in range(49) for step in (1, 7) if stop + step < 49}
    grid = make_city({(a, b): 1 for a, b in blocks if b - a == 7 or b % 7})
    for task in Task(grid, 1, 49, 49), Task(grid, 8, 2, 7), Task(street(41), 10, 5, 5), Task(street(2), 3, 2, 9):
        assert_feasible(task, run(task, 100).best())


def test_default_limits_suit_corridors_and_cities_of_dead_ends():
    tree = make_city({((stop - 1) // 3, stop): 1 for stop in range(1, 60)})
    for city in street(20, terminals=[0, 19]), tree:
        task = make_task(city, Limits(), kept=[], start=[])
        assert_feasible(task, run(task, 10).best())


def test_separate_districts_are_each_served():
    task = Task(make_city({(0, 1): 1, (1, 2): 1, (3, 4): 1, (4, 5): 1}, demand={(0, 2): 1, (3, 5): 1}), 2, 2, 3)
    assert cost(task, run(task, 100).best()) == 1


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (Task(street(9), 2, 2, 4), "at most 6 links, and joining 9 stops takes 8"),
        (Task(street(4), 2, 5, 6), "only 4 stops"),
        (Task(street(4), 2, 4, 3), "min_stops=4 is above max_stops=3"),
        (Task(STAR, 2, 2, 6), "5 dead ends"),
        (Task(STAR, 5, 4, 6), "no path of 4 to 6 stops"),
        (Task(street(4, terminals=[0, 2]), 2, 2, 4), "stop 3: a dead end must be a terminal"),
        (Task(street(6, terminals=[0, 5]), 4, 2, 4), "no route of max_stops=4 between terminals"),
        (Task(make_city({(0, 1): 1, (2, 3): 1}), 2, 2, 2), "demand from stop 0 to stop 2, but no roads"),
        (Task(make_city({(0, 2): 1}), 2, 2, 2), "no road leads to stop 1"),
        (Task(street(4), 2, 2, 3, keep=[[0, 1, 2, 3]]), "kept line 1 has 4 stops"),
        (
            Task(make_city(dict.fromkeys(pairwise([0, 1, 2, 3, 1, 4]), 1), terminals=[0, 4]), 3, 2, 5),
            "misses stops 2, 3",
        ),
    ],
)
def test_impossible_tasks_name_their_cause(task, cause):
    with pytest.raises(UserError, match=cause):
        run(task, 1)


def test_the_front_drops_dominated_networks():
    points = [(30, 10), (20, 20), (25, 20), (20, 30), (15, 40)]
    front = pareto_front({"mean_trip_min": trip, "route_time_min": time} for trip, time in points)
    assert [tuple(network.values()) for network in front] == [(30, 10), (20, 20), (15, 40)]


def test_mandl_s_records_fall_at_once(data):
    city = load_city(data / "transit" / "mandl")
    assert round(score_routes(city, run(Task(city, 6, 2, 8, 1), 300_000).best()).mean_trip_min, 2) <= 10.18
    assert score_routes(city, run(Task(city, 6, 2, 8, 0), 100_000).best()).route_time_min == 63
