import numpy as np
import pytest
import torch
from torch.nn.functional import pad

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.policies.signals.model import StageScorer
from greenband.policies.signals.rules import GREEDY, Greedy, MaxPressure, StageRule, stage_weights
from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode


@pytest.fixture(scope="module")
def busy():
    env = SignalEnv(load_scenario("corridor"), SignalSettings(), map(Episode, range(8)), worlds=8)
    step = env.reset()
    for _ in range(300):
        step = env.step(Greedy(env).act(step))
    rows = {name: torch.from_numpy(array).flatten(0, 1) for name, array in step.observation.items()}
    return env, step, rows


def test_the_untrained_model_is_the_greedy_rule(busy):
    env, step, rows = busy
    logits = StageScorer(env.observation_space, env.action_space)(rows)[0].detach().numpy()
    assert np.array_equal(logits.argmax(-1), (step.observation["stages"] @ GREEDY).argmax(-1).ravel())


def test_padding_and_the_order_of_stages_never_change_an_output(busy):
    env, _, rows = busy
    torch.manual_seed(0)
    model = StageScorer(env.observation_space, env.action_space)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    stages, mask = rows["stages"].flip(1), rows["action_mask"].flip(1)
    scores, values = model({**rows, "stages": pad(stages, (0, 0, 0, 3)), "action_mask": pad(mask, (0, 3))})
    torch.testing.assert_close((scores[:, :-3].flip(1), values), model(rows), atol=1e-4, rtol=1e-4)


def test_only_the_critic_sees_the_reward(busy):
    env, _, rows = busy
    model = StageScorer(env.observation_space, env.action_space)
    torch.nn.init.normal_(model.correction)
    (scores, values), (jam_scores, jam_values) = model(rows), model({**rows, "reward_rate": rows["reward_rate"] - 500})
    assert torch.equal(scores, jam_scores)
    assert (jam_values < values - 50).all()


def test_each_world_can_follow_its_own_rule(busy):
    _, step, _ = busy
    weights = np.random.default_rng(0).normal(size=(8, len(GREEDY)))
    together = StageRule(weights).act(step)
    assert all(np.array_equal(together[world], StageRule(weights[world]).act(step)[world]) for world in range(8))
    assert np.take_along_axis(step.observation["action_mask"], together[..., None], -1).all()


def test_max_pressure_passes_over_a_stage_whose_exit_is_queued(busy):
    env, step, _ = busy
    stages = [stage_weights({}, gained_queued=8, gained_exit_queued=20), stage_weights({}, gained_queued=3)]
    observation = {"stages": np.array([[stages]]), "action_mask": np.ones((1, 1, 2), np.int8)}
    seen = type(step)(**{**vars(step), "observation": observation})
    assert (Greedy(env).act(seen).item(), MaxPressure(env).act(seen).item()) == (0, 1)
