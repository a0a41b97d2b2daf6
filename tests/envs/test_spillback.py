import math
from itertools import repeat

import numpy as np
import pytest

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.envs.signals.spillback import SpillbackBonus
from greenband.scenarios.load import load_scenario
from greenband.sim.detectors.storage import Feeders, storage_m
from greenband.sim.engine import Episode
from tests.roads import edge, flow, node, write


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    """The road from the west forks 60 m before the light at c. The road from the north leads nowhere else."""
    places = {"w": (-400, 0), "f": (-60, 0), "x": (-60, -200), "e": (200, 0), "n": (0, 400), "s": (0, -200)}
    nodes = [node("c", 0, 0, "traffic_light"), *(node(name, *place) for name, place in places.items())]
    routes = [flow(*ends, 'period="4"', 600) for ends in (("wf", "ce"), ("wf", "fx"), ("nc", "cs"), ("nc", "ce"))]
    roads = nodes, [edge(name) for name in ("wf", "fx", "fc", "ce", "nc", "cs")]
    return load_scenario(write(tmp_path_factory.mktemp("fork"), roads, routes, options={"end": 600}))


def test_storage_ends_at_the_first_fork(fork):
    ids, feeders = [each.id for each in fork.network.edges], Feeders.of(fork.network)
    assert 40 < storage_m(fork.network, feeders, ids.index("fc")) < 60
    assert storage_m(fork.network, feeders, ids.index("nc")) == math.inf


def test_only_a_queue_that_blocks_others_earns_a_bonus_when_it_moves(fork):
    env = SignalEnv(fork, SignalSettings(timing="resco"), repeat(Episode(0)), worlds=2)
    bonus, starved = SpillbackBonus(env, worth_s=60), np.array([[0], [1]])
    env.reset()
    earned = np.zeros(2)
    for second in range(330):
        env.step(1 - starved if second < 300 else starved)
        earned += bonus(1)[:, 0] * (second >= 300)
    west_signal = env.detectors.zones.movements["signal"][-1]
    serves_west = np.array([stage[west_signal] in "Gg" for stage in env.machine.stages[0]])
    assert earned[serves_west].item() > 1000  # some twelve vehicles leave, at nearly four times 60 s each
    assert earned[~serves_west].item() <= 0
