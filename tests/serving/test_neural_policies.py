"""Policies in torch, one of them with history and messages, against `evaluate` and against their ONNX models."""

import json
from contextlib import closing
from itertools import repeat

import numpy as np
import onnxruntime
import pytest
import torch

import greenband
from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.signals.loading import load_controller
from greenband.policies.signals.trained import describe, model_maker
from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode
from tests.delivered import driven_delay, serving
from tests.learners import write_untrained


@pytest.fixture(scope="module")
def scenario(street):
    return load_scenario(street)


@pytest.fixture(scope="module")
def policies(scenario, service, tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("policies"), service.session().env
    torch.manual_seed(0)
    model = model_maker(None, 16)(env.observation_space, env.action_space)
    weights = {name: (each + 0.1 * torch.randn_like(each)).numpy() for name, each in model.state_dict().items()}
    PolicyFile("signals", describe(SignalSettings(), 16), weights).save(folder / "default.safetensors")
    write_untrained(folder / "emarlin.safetensors", scenario, decision_s=2, encoder="transformer", messages=True)
    return folder


def test_history_and_messages_give_the_delay_of_evaluate(street, policies):
    file = policies / "emarlin.safetensors"
    result = greenband.evaluate(street, file, seeds=1, cpus=1)
    assert str(result).endswith(f"{file} ran with decision_s=2, as it was trained.")
    row = result.rows[0]
    with serving(greenband.load(file, scenario=street)) as (server, _):
        assert driven_delay(street, server.url, 0) == f"delay_s={row['delay_s']:.3f} vehicles={row['vehicles']}"


@pytest.mark.parametrize("name", ["default", "emarlin"])
def test_the_onnx_model_chooses_the_stages_that_torch_does(street, scenario, policies, name):
    file = policies / f"{name}.safetensors"
    model = onnxruntime.InferenceSession(greenband.export(file, "onnx", scenario=street).file)
    assert list(json.loads(model.get_modelmeta().custom_metadata_map["greenband"])["lights"]) == ["c1r1", "c2r1"]
    taken, given = ([each.name for each in side] for side in (model.get_inputs(), model.get_outputs()))
    make, settings = load_controller(file, SignalSettings())
    with closing(SignalEnv(scenario, settings, repeat(Episode(1)), "sumo", rewards=False)) as env:
        step, policy, changes = env.reset(), make(env), 0
        memory = {f"memory_{key}": np.zeros_like(each.numpy()) for key, each in policy.initial_memory().items()}
        while not step.done.all():
            known = {**step.observation, "first": step.first, **memory}
            outputs = dict(zip(given, model.run(None, {key: known[key] for key in taken}), strict=True))
            memory = {key: outputs[f"next_{key}"] for key in memory}
            stages = policy.act(step)
            assert np.array_equal(outputs["requested_stage"], stages)
            changes += (stages != env.machine.stage).sum()
            step = env.step(stages)
    assert changes > 3


def test_a_rule_has_no_onnx_model(run):
    with pytest.raises(UserError, match="not a neural policy"):
        greenband.export(run, "onnx")
