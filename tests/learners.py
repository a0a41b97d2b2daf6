"""Policies of the Q-learning family, without training."""

from contextlib import closing

import torch

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.policies.file import PolicyFile
from greenband.policies.signals.q.controller import build_network, describe
from greenband.scenarios.load import load_scenario


def stir(network, seed=0):
    """Make every weight matter, where training would start some near zero."""
    random = torch.Generator().manual_seed(seed)
    for weight in network.parameters():
        weight.data = torch.randn(weight.shape, generator=random) / max(weight.shape[1], 10) ** 0.5
    return network


def write_untrained(path, scenario, decision_s=1, **parts):
    """`scenario` is a name, a path or a loaded one."""
    loaded = scenario if hasattr(scenario, "lights") else load_scenario(str(scenario))
    with closing(SignalEnv(loaded, SignalSettings(observation="lanes", decision_s=decision_s), iter(()))) as env:
        description = describe(env, parts)
    weights = {name: weight.numpy() for name, weight in stir(build_network(description)).state_dict().items()}
    PolicyFile("signals", description, weights).save(path)
    return path
