"""Tiny tasks with known answers, for every Q-learner."""

from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from gymnasium import spaces
from ray.tune.trainable import trainable

from greenband.envs.batch import Step
from greenband.platform.rllib.dqn import ColumnarDQNConfig, returns
from greenband.platform.rllib.linear import LeastSquaresLearner
from greenband.platform.rllib.replay import Replay
from greenband.policies.signals.q.emarlin import EMarlin
from greenband.policies.signals.q.network import Layout
from greenband.policies.signals.q.plain import Plain
from greenband.policies.signals.q.settings import Parts

PAIR = Layout({"cue": [3]}, 3, [[1], [0]])


@pytest.fixture
def ray_folder(shared_ray, tmp_path):
    with patch.object(trainable, "DEFAULT_STORAGE_PATH", str(tmp_path)):
        yield


class Cues:
    """Two agents, each shown a cue of its own. Naming the right one pays 1; a third, masked action would pay 5.

    The right one is the agent's own in the task `now`, and its neighbour's in `message`. In `memory` it is its own of
    two steps ago: an episode shows it, then a blank, then asks. Guessing earns a half.
    """

    worlds, agents = 32, 2
    observation_space = spaces.Dict(cue=spaces.Box(0, 1, (3,)), action_mask=spaces.Box(0, 1, (3,), np.int8))
    action_space = spaces.Discrete(3)

    def __init__(self, task, seed):
        self.task, self.rng, self.rewards = task, np.random.default_rng(seed), []
        self.length = 3 if task == "memory" else 1

    def reset(self, worlds=None):
        self.time, self.cue = 0, self.rng.integers(2, size=(32, 2))
        return self.show(np.zeros((32, 2)))

    def step(self, actions):
        self.time += 1
        if self.time < self.length:
            return self.show(np.zeros((32, 2)))
        reward = np.where(actions == 2, 5, actions == (self.cue[:, ::-1] if self.task == "message" else self.cue))
        self.rewards.append(reward.mean())
        # No gradient crosses, so an embedding holds only what matters to its sender.
        return self.show(reward + self.cue * (self.task == "message"))

    def show(self, reward):
        true, over = np.ones((32, 2), bool), self.time == self.length
        cue = np.eye(3, dtype=np.float32)[self.cue if self.time == 0 else 2 * true]
        seen = {"cue": cue, "action_mask": np.tile(np.int8([1, 1, 0]), (32, 2, 1))}
        first, due = true & (self.time == 0), true & (self.time == self.length - 1)
        return Step(seen, np.float32(reward), true, first, due, true & over, true[:, 0] & over)

    def metrics(self):
        rewards, self.rewards = self.rewards, []
        return {"reward": np.mean(rewards)}

    def close(self):
        pass


def config_for(task, make_model, **keys):
    common = {"rollout_steps": 6, "slice_steps": 3, "minibatch_size": 48, "minibatches": 10, "target_every": 5}
    schedule = {"updates_per_iteration": 4, "total_updates": 16, "lr": 0.01, "gamma": 0.9, "epsilon": 0.5}
    config = ColumnarDQNConfig().update_from_dict({"make_env": partial(Cues, task), **common, **schedule, **keys})
    return config.rl_module(model_config={"make_model": make_model}).debugging(seed=0)


def trained(config):
    """The mean reward without exploring, and the model."""
    algorithm = config.build_algo()
    for _ in range(3):
        algorithm.train()
    runner = algorithm.env_runner
    for _ in range(5):
        runner.sample(exploration=0)
    algorithm.stop()
    return runner.get_metrics()["reward"], runner.module.model


@pytest.mark.usefixtures("ray_folder")
@pytest.mark.parametrize(
    ("task", "encoder", "messages", "weights", "solved"),
    [
        ("now", "mlp", False, "per-junction", True),
        ("memory", "mlp", True, "per-junction", False),
        ("memory", "lstm", False, "per-junction", True),
        ("memory", "transformer", False, "shared", True),
        ("message", "transformer", False, "per-junction", False),
        ("message", "mlp", True, "shared", True),
        ("message", "lstm", True, "per-junction", True),
        ("message", "transformer", True, "per-junction", True),
    ],
)
def test_a_task_is_solved_only_with_the_part_that_it_needs(task, encoder, messages, weights, solved):
    parts = Parts(encoder=encoder, messages=messages, weights=weights, hidden=32, embedding=8, history=3)
    reward, _ = trained(config_for(task, partial(EMarlin, PAIR, parts)))
    assert reward == (1 if solved else pytest.approx(0.5, abs=0.08))


@pytest.mark.usefixtures("ray_folder")
@pytest.mark.parametrize(("neurons", "learner"), [(32, None), (0, None), (0, LeastSquaresLearner)])
def test_the_plain_learners_find_the_true_values(neurons, learner):
    config = config_for("now", partial(Plain, PAIR, neurons), lr=0.02 if neurons else 0.2)
    reward, model = trained(config.learners(learner_class=learner) if learner else config)
    seen = {"cue": torch.eye(3)[:2, None].expand(2, 2, 3), "action_mask": torch.ones(2, 2, 3)}
    values = model(seen, torch.ones(2, 2, dtype=bool), model.initial_memory(2))[0]
    assert reward == 1
    assert torch.allclose(values[..., :2], torch.eye(2)[:, None], atol=0.15)


@pytest.mark.usefixtures("ray_folder")
def test_a_restored_run_goes_on_with_its_weights_and_an_empty_replay(tmp_path):
    config = config_for("now", partial(EMarlin, PAIR, Parts(hidden=16, embedding=8)))
    algorithm = config.build_algo()
    for _ in range(2):
        algorithm.train()
    algorithm.save_to_path(tmp_path / "checkpoint")
    algorithm.stop()
    algorithm = config.build_algo()
    algorithm.restore_from_path(str(tmp_path / "checkpoint"))
    result = algorithm.train()
    algorithm.stop()
    assert result["env_runners"]["reward"] > 0.95
    assert result["num_env_steps_sampled_lifetime"] == 3 * 4 * 6 * 64


def test_returns_stop_at_a_cut_and_are_not_lowered_by_exploring():
    """Every step pays 1, and the best action is worth 2 = 1 + 2 / 2. The second step explores, and pays nothing."""
    column = lambda *values: torch.tensor(values)[None, :, None]  # noqa: E731
    batch = {
        "rewards": column(1.0, 0, 3, 9, 9),
        "terminated": column(0, 0, 0, 0, 0),
        "real": column(1, 1, 1, 1, 0)[..., 0],
    }
    config = SimpleNamespace(gamma=0.5, lambda_=0.5, reward_scale=1)
    targets, known = returns(column(2.0, 1, 2, 2, 7), column(2.0, 2, 2, 2, 7), batch, config)
    assert known.flatten().tolist() == [True, True, True, False, False]
    assert targets.flatten()[:3].tolist() == [2 + 2 / 16, 1 + 2 / 4, 2 + 2]  # only the third reward is a surprise


def test_a_replayed_slice_keeps_to_one_episode_of_one_world_as_the_ring_turns():
    random, replay = np.random.default_rng(0), Replay(capacity=20)
    first = random.random((49, 3)) < 0.15
    first[0] = True
    times, worlds = np.indices(first.shape)
    seen = np.stack([times, worlds, first.cumsum(axis=0)], axis=-1)
    for start in range(0, 49, 7):
        replay.add({"seen": seen[start : start + 7], "actions": times[start : start + 7]}, first[start : start + 7])
    slices = replay.sample(random, 300, length=4, lead=3)
    assert np.array_equal(slices["actions"], slices["seen"][:, 3:, 0])
    for steps, real in zip(slices["seen"], slices["real"], strict=True):
        time, world, episode = steps[4]
        wanted = [t for t in range(max(time - 4, 29), min(time + 3, 49)) if seen[t, world, 2] == episode]
        assert np.array_equal(steps[real], seen[wanted, world])
