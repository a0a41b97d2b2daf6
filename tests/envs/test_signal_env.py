from itertools import count, islice

import numpy as np
import pytest

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.features import JUNCTION_FEATURES, STAGE_FEATURES
from greenband.envs.signals.settings import SignalSettings
from greenband.envs.signals.training import varied_episodes
from greenband.policies.signals.rules import Greedy
from greenband.scenarios.load import load_scenario
from greenband.seeds import TRAINING_SEEDS
from greenband.sim.engine import Episode


def make(scenario="corridor", seeds=None, worlds=1, engine="fast", episode=None, **settings):
    episodes = (Episode(seed, **episode or {}) for seed in seeds or count())
    return SignalEnv(load_scenario(scenario), SignalSettings(**settings), episodes, engine, worlds)


def run(env, step, steps):
    for _ in range(steps):
        step = env.step(Greedy(env).act(step))
    return step


def test_a_world_is_the_same_alone_and_in_a_batch_where_another_restarts():
    alone, batch = make(seeds=[7]), make(seeds=[1, 7, 2], worlds=2)
    expected = run(alone, alone.reset(), 200)
    run(batch, batch.reset(), 120)
    step = batch.reset(np.array([True, False]))
    assert step.first.any(axis=1).tolist() == [True, False]
    step = run(batch, step, 80)
    assert not step.first.any()
    assert all(np.array_equal(step.observation[name][1], seen[0]) for name, seen in expected.observation.items())


@pytest.mark.parametrize("engine", ["fast", "sumo"])
def test_the_rewards_add_up_to_the_delay_even_when_vehicles_cannot_enter(engine):
    env = make(
        "junction", engine=engine, episode={"window_s": (0, 600), "demand_scale": 3}, timing="resco", decision_s=5
    )
    step, total = env.reset(), 0.0
    while not step.done.all():
        step = env.step(np.zeros((1, 1), int))
        total += step.reward.sum()
    outcome = env.engine.outcome(0)
    env.close()
    assert outcome.trips["depart_delay_s"].mean() > 0.2 * outcome.delay_s
    assert -total / outcome.vehicles == pytest.approx(outcome.delay_s, rel=0.05)
    assert env.metrics()["delay_s"] == pytest.approx(outcome.delay_s)


def test_a_stage_that_is_never_served_shows_its_queue_and_its_wait():
    env = make("junction", timing="resco")
    step = env.reset()
    assert not step.due.any(), "the minimum green comes first"
    for _ in range(300):
        step = env.step(np.zeros((1, 1), int))
    stages = dict(zip(STAGE_FEATURES, step.observation["stages"][0, 0].T, strict=True))
    junction = dict(zip(JUNCTION_FEATURES, step.observation["junction"][0, 0], strict=True))
    assert step.due.all()
    assert stages["current"].nonzero()[0].tolist() == [0]
    assert stages["gained_queued"][0] == stages["waiting"][0] == 0
    assert 5 < stages["gained_queued"].max() <= junction["red_queued"]
    assert stages["overdue"].max() > 0
    assert junction["green_flow"] > 0
    assert Greedy(env).act(step)[0, 0] != 0


def test_only_the_named_lights_are_agents():
    ids = [light.id for light in load_scenario("corridor").lights]
    env = make(signals=(ids[1], ids[3]), engine="sumo")
    step = run(env, env.reset(), 200)
    assert step.reward.shape == (1, 2)
    assert env.neighbours.tolist() == [[1], [0]]


def test_training_episodes_vary_and_keep_off_the_evaluation_seeds():
    scenario = load_scenario("corridor")
    episodes = list(islice(varied_episodes(scenario, 2.0, seed=1), 50))
    assert episodes == list(islice(varied_episodes(scenario, 2.0, seed=1), 50))
    assert all(episode.seed in TRAINING_SEEDS and episode.departure_jitter_s for episode in episodes)
    assert all(scenario.begin_s <= each.window_s[0] < each.window_s[1] <= scenario.end_s for each in episodes)
    scales = [episode.demand_scale for episode in episodes]
    assert 1.5 < min(scales) < 2 < max(scales) < 2.6
