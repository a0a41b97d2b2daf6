from functools import partial

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from greenband.envs.transit.env import ConstructionEnv, ConstructionView
from greenband.policies.transit.model import RoutePolicy
from greenband.scenarios.transit.synthetic import generate_task
from greenband.scenarios.transit.task import Task
from greenband.sim.transit.score import score_routes
from tests.transit import street


def test_the_view_passes_gymnasium_s_checks():
    check_env(ConstructionView(partial(generate_task, 12)), skip_render_check=True)


def test_a_route_grows_at_either_end_by_shortest_paths_and_the_return_is_minus_the_cost():
    task = Task(street(6), 2, 3, 5, alpha=0.5)
    env, head, halt = ConstructionView(task), 6, 12
    env.reset()
    steps = [env.step(action) for action in (2, 3, head + 0, halt, 5, 3, halt)]
    assert np.flatnonzero(steps[1][0]["action_mask"]).tolist() == [4, 5, head + 0, head + 1]  # too short to halt
    assert np.flatnonzero(steps[2][0]["action_mask"]).tolist() == [4, halt]  # only one more stop fits
    assert [step[2] for step in steps] == [False] * 6 + [True]
    routes = steps[-1][4]["routes"]
    assert routes == [[0, 1, 2, 3], [5, 4, 3]]
    score = score_routes(task.city, routes)
    assert sum(step[1] for step in steps) == pytest.approx(-task.cost(score.mean_trip_min, score.route_time_min))


def test_routes_begin_and_end_only_at_terminals():
    env = ConstructionView(Task(street(5, terminals=[0, 2, 4]), 1, 2, 5))
    assert np.flatnonzero(env.reset()[0]["action_mask"]).tolist() == [0, 2, 4]
    assert np.flatnonzero(env.step(0)[0]["action_mask"]).tolist() == [2, 4]


def test_the_policy_gives_each_row_a_distribution_over_its_allowed_actions_whatever_the_batch():
    env, model = ConstructionEnv(partial(generate_task, 15), [0], worlds=4, group=2), RoutePolicy(2, 2, 8)
    step = env.reset()
    for _ in range(5):
        seen = {name: torch.from_numpy(rows[:, 0]) for name, rows in step.observation.items()}
        odds = model(seen).exp().detach()
        assert torch.allclose((odds * seen["action_mask"]).sum(1), torch.ones(4))
        assert torch.allclose(model({name: rows[3:] for name, rows in seen.items()}).exp(), odds[3:], atol=1e-6)
        step = env.step(torch.multinomial(odds, 1).numpy())
