import subprocess
import sys

import pytest

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.envs.signals.views import gym_env
from greenband.errors import UserError
from greenband.evaluation.signals import score
from greenband.policies.file import PolicyFile
from greenband.policies.signals.trained import JOB, describe, model_maker
from greenband.scenarios.load import load_scenario

OWN_CODE = """
import numpy as np, torch
from gymnasium import spaces

class Cycle:
    def __init__(self, env):
        self.env = env
    def act(self, step):
        machine = self.env.machine
        return (machine.stage + (machine.elapsed_s >= 25)) % self.env.stage_count

class Clock:
    def __init__(self, env):
        self.env, self.space = env, spaces.Dict(elapsed=spaces.Box(0, np.inf, (1,)))
    def reset(self, world):
        pass
    def __call__(self, seconds):
        return {"elapsed": np.float32(self.env.machine.elapsed_s)[..., None]}

class Linear(torch.nn.Linear):
    def __init__(self, observation_space, action_space):
        super().__init__(1, int(action_space.n))
    def forward(self, observation):
        return super().forward(observation["elapsed"]), observation["elapsed"][:, 0] * 0

class One:
    def __init__(self, env):
        pass
    def __call__(self):
        return [[1.0]]
"""


@pytest.fixture
def own_code(tmp_path, monkeypatch):
    (tmp_path / "own_signal_code.py").write_text(OWN_CODE)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("own_signal_code", None)


def delays(controller, seeds=(0,), engine="fast", scenario="junction", **settings):
    runs = score(load_scenario(scenario), [str(controller)], seeds, SignalSettings(decision_s=5, **settings), engine)
    return [outcome.delay_s for _, _, outcome in runs]


def untrained_policy(path, **keys):
    settings = SignalSettings(**keys)
    env = SignalEnv(load_scenario("junction"), settings, iter(()))
    model = model_maker(settings.model, 8)(env.observation_space, env.action_space)
    PolicyFile(JOB, describe(settings, 8), {name: t.numpy() for name, t in model.state_dict().items()}).save(path)
    return path


def test_adaptive_baselines_beat_the_fixed_plan_in_sumo():
    (plan,) = delays("plan", engine="sumo")
    assert all(delays(name, engine="sumo")[0] < plan for name in ("actuated", "greedy"))


@pytest.mark.parametrize("controller", ["plan", "max-pressure"])
def test_a_seed_scores_the_same_in_any_batch(controller):
    many = delays(controller, range(34))
    assert delays(controller, [33, 1]) == [many[33], many[1]]
    assert len(set(many)) > 30


def test_a_policy_runs_on_a_network_that_it_never_saw(tmp_path):
    policy = untrained_policy(tmp_path / "policy.safetensors")
    assert delays(policy, scenario="corridor") == pytest.approx(delays("greedy", scenario="corridor"), rel=0.1)


@pytest.mark.usefixtures("own_code")
def test_your_own_controller_and_reward():
    assert delays("own_signal_code:Cycle") > delays("greedy")
    env = gym_env("junction", reward="own_signal_code:One", decision_s=3)
    env.reset()
    assert env.step([0])[1] == 3


@pytest.mark.usefixtures("own_code")
def test_a_policy_file_alone_never_imports_code(tmp_path):
    own = {"model": "own_signal_code:Linear", "observation": "own_signal_code:Clock"}
    policy = untrained_policy(tmp_path / "policy.safetensors", **own)
    del sys.modules["own_signal_code"]
    with pytest.raises(UserError, match="trained with model=own_signal_code:Linear"):
        delays(policy)
    assert "own_signal_code" not in sys.modules
    assert delays(policy, **own) > delays("greedy", **own)


@pytest.mark.parametrize(
    ("name", "message"),
    [("gredy", "did you mean 'greedy'"), ("runs/none", "no run folder"), ("json:JSONDecoder", "not a controller")],
)
def test_every_controller_is_checked_before_any_runs(name, message):
    with pytest.raises(UserError, match=message):
        score(load_scenario("junction"), ["plan", name], [0], SignalSettings())


def test_scoring_a_rule_imports_neither_torch_nor_ray():
    program = """
import sys
from greenband.evaluation.signals import SignalSettings, score
from greenband.scenarios.load import load_scenario
list(score(load_scenario("junction"), ["greedy"], [0], SignalSettings(decision_s=10), "fast"))
assert not {"torch", "ray"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
