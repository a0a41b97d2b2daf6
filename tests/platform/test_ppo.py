from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import ray
import torch
from gymnasium import spaces
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.utils.pre_checks.env import check_multiagent_environments
from ray.tune.trainable import trainable

from greenband.envs.batch import Step
from greenband.evaluation.signals import score
from greenband.jobs.signals import SignalsJob, SignalsSettings
from greenband.platform.rllib.ppo import ColumnarPPOConfig
from greenband.platform.rllib.signals import configure
from greenband.platform.rllib.view import SignalMultiAgentEnv
from greenband.platform.training import Training
from greenband.policies.file import load_policy
from greenband.scenarios.load import load_scenario

pytestmark = pytest.mark.usefixtures("shared_ray")


@pytest.fixture(autouse=True)
def results_folder(tmp_path):
    with patch.object(trainable, "DEFAULT_STORAGE_PATH", str(tmp_path)):
        yield


def cue_task():
    """Naming the cue pays 1 two steps later; the other action pays 0.4 at once. A third, masked one would pay 5."""

    class Cues:
        worlds, agents = 16, 2
        observation_space = spaces.Dict(cue=spaces.Box(0, 1, (2,)), action_mask=spaces.Box(0, 1, (3,), np.int8))
        action_space = spaces.Discrete(3)

        def __init__(self, seed):
            self.rng, self.time, self.rewards = np.random.default_rng(seed), 0, []

        def reset(self, worlds=None):
            return self.show(np.zeros((16, 2)))

        def step(self, actions):
            if self.time % 3 == 0:
                self.right = actions == self.cue
            self.time += 1
            reward = [self.right, np.where(actions == 2, 5, 0.4 * ~self.right), 0 * self.right][self.time % 3]
            self.rewards.append(3 * reward.mean())
            return self.show(reward)

        def show(self, reward):
            self.cue, true = self.rng.integers(2, size=(16, 2)), np.ones((16, 2), bool)
            seen = {
                "cue": np.eye(2, dtype=np.float32)[self.cue],
                "action_mask": np.tile(np.int8([1, 1, 0]), (16, 2, 1)),
            }
            return Step(seen, np.float32(reward), true, ~true, true & (self.time % 3 == 0), ~true, ~true[:, 0])

        def metrics(self):
            rewards, self.rewards = self.rewards, []
            return {"reward": np.mean(rewards)}

        def close(self):
            pass

    class Table(torch.nn.Module):
        def __init__(self, observation_space, action_space):
            super().__init__()
            self.logits, self.values = (torch.nn.Parameter(torch.zeros(shape)) for shape in ((2, 3), (2,)))

        def forward(self, observation):
            return observation["cue"] @ self.logits, observation["cue"] @ self.values

    keys = {"rollout_steps": 30, "updates_per_iteration": 10, "total_updates": 40, "lr": 0.1, "minibatch_size": 128}
    config = ColumnarPPOConfig().update_from_dict({"make_env": Cues, "gamma": 0.9, "lambda_": 0.5, **keys})
    return config.rl_module(model_config={"make_model": Table}).debugging(seed=0)


def test_ppo_waits_for_the_larger_reward_and_keeps_to_the_mask():
    algorithm = cue_task().build_algo()
    results = [algorithm.train() for _ in range(3)]
    algorithm.stop()
    assert 0.97 < results[-1]["env_runners"]["reward"] <= 1
    assert results[-1]["num_env_steps_sampled_lifetime"] == 3 * 10 * 30 * 32
    assert {"policy_loss", "vf_loss", "entropy"} <= set(results[-1]["learners"]["default_policy"])


def test_a_remote_runner_samples_with_the_restored_weights_and_is_replaced_when_killed(tmp_path):
    algorithm = cue_task().build_algo()
    for _ in range(2):
        algorithm.train()
    algorithm.save_to_path(tmp_path / "checkpoint")
    algorithm.stop()

    algorithm = cue_task().env_runners(num_env_runners=1).build_algo()
    algorithm.restore_from_path(str(tmp_path / "checkpoint"))
    assert algorithm.train()["env_runners"]["reward"] > 0.97
    (runner,) = algorithm.env_runner_group._worker_manager.actors().values()
    ray.kill(runner, no_restart=False)
    result = algorithm.train()
    algorithm.stop()
    assert result["env_runners"]["reward"] > 0.97
    assert result["num_env_steps_sampled_lifetime"] == 4 * 10 * 30 * 32


def train_signals(path, **keys):
    settings = SignalsSettings(**{"scenario": "junction", "engine": "fast", "cpus": 1, **keys})
    scenario = load_scenario(settings.scenario)
    algorithm = configure(SimpleNamespace(settings=settings, scenario=scenario)).build_algo()
    algorithm.write_policy(path.with_name("initial.safetensors"))
    while (result := algorithm.train())["num_env_steps_sampled_lifetime"] < settings.steps:
        pass
    algorithm.write_policy(path)
    algorithm.stop()
    return result, scenario, settings


def test_a_short_training_beats_its_initial_weights(tmp_path):
    result, scenario, settings = train_signals(tmp_path / "policy.safetensors", steps=600_000)
    assert {"delay_s", "queue", "steps_per_s"} <= set(result["env_runners"])
    before, after = (
        np.mean([run[2].delay_s for run in score(scenario, [str(tmp_path / name)], range(6), settings, "fast")])
        for name in ("initial.safetensors", "policy.safetensors")
    )
    assert after < 0.98 * before


def test_validating_does_not_change_what_is_learned(tmp_path):
    for name, validate in {"a": True, "b": False}.items():
        keys = {"steps": 500, "decision_s": 10, "validations": 1, "validation_seeds": 1, "validate_initial": validate}
        training = Training(SignalsJob(SignalsSettings(scenario="junction", engine="fast", cpus=1, **keys)))
        while training.step()["progress"] < 1:
            pass
        training.algorithm.write_policy(tmp_path / name)
        training.close()
    first, second = (load_policy(tmp_path / name, "signals").weights for name in "ab")
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("engine", ["fast", "sumo"])
def test_the_same_seed_gives_the_same_policy(tmp_path, engine):
    for name in "ab":
        train_signals(tmp_path / name, steps=500, engine=engine)
    first, second, initial = (load_policy(tmp_path / name, "signals") for name in ("a", "b", "initial.safetensors"))
    assert all(np.array_equal(first.weights[name], second.weights[name]) for name in first.weights)
    assert not np.array_equal(first.weights["rule"], initial.weights["rule"])


def test_stock_ppo_trains_on_the_multi_agent_view():
    check_multiagent_environments(SignalMultiAgentEnv({"scenario": "corridor"}))
    config = (
        PPOConfig()
        .environment(SignalMultiAgentEnv, env_config={"scenario": "corridor", "decision_s": 30})
        .env_runners(num_env_runners=0)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .training(train_batch_size_per_learner=200, num_epochs=1)
        .rl_module(model_config={"fcnet_hiddens": [8]})
    )
    algorithm = config.build_algo()
    result = algorithm.train()
    algorithm.stop()
    assert result["env_runners"]["episode_return_mean"] < 0
    assert np.isfinite(result["learners"]["shared"]["total_loss"])
