from itertools import count

import numpy as np
import pytest

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.scenarios.load import load_scenario
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.sim.engine import Episode
from greenband.sim.sensed import SENSED

EASTBOUND, WESTBOUND = "c1r1-c2r1_1", "c2r1-c1r1_1"  # the left-turn lanes between the two lights


def two_lights(folder, apart_m):
    sides = [Street(at_m, (100, 100)) for at_m in (0, apart_m)]
    return load_scenario(write_street_grid(folder, "two", sides, [Street(0, (400, 400), left_lane=True)]))


@pytest.fixture(scope="module")
def diamond(tmp_path_factory):
    return two_lights(tmp_path_factory.mktemp("diamond"), 30)


def seeing(scenario, speeds_mps, timing="safe"):
    """Lights that have had their minimum green, and the mask when one vehicle is at the end of each of these lanes."""
    env = SignalEnv(
        scenario,
        SignalSettings(timing=timing),
        map(Episode, count()),
        "greenband.serving.signals.feed:FedEngine",
        rewards=False,
    )
    env.reset()
    for _ in range(20):
        env.show(np.zeros((1, 2), int))
    lanes = [scenario.network.lane_index[name] for name in speeds_mps]
    rows = [
        (lane, scenario.network.lanes[lane].length_m - 1, speed, 0, 0)
        for lane, speed in zip(lanes, speeds_mps.values(), strict=True)
    ]
    env.engine.feed(20, np.array(rows, SENSED))
    return env, env.observe(1).observation["action_mask"][0]


def protects_the_turn(env, agent, stage, lane):
    network, light = env.scenario.network, env.lights[agent]
    (turn,) = network.outgoing[network.lane_index[lane]]
    return (
        env.machine.stages[agent][stage][network.connections[turn].signal] == "G"
        and light.id == network.connections[turn].light
    )


def test_when_a_turn_waits_at_each_end_both_lights_clear_theirs_whatever_they_ask_for(diamond):
    env, mask = seeing(diamond, {EASTBOUND: 0, WESTBOUND: 0})
    assert mask.sum(axis=1).tolist() == [1, 1]
    env.show(np.zeros((1, 2), int))
    for agent, lane in enumerate((WESTBOUND, EASTBOUND)):
        assert env.machine.stage[0, agent] == mask[agent].argmax()
        assert protects_the_turn(env, agent, env.machine.stage[0, agent], lane)


def test_only_the_light_whose_turn_stands_has_to_clear_it(diamond):
    _, mask = seeing(diamond, {EASTBOUND: 0, WESTBOUND: 8})
    assert mask[0].all() and mask[1].sum() == 1


def test_the_lights_are_free_where_the_turns_cannot_lock(diamond, tmp_path):

    assert seeing(diamond, {EASTBOUND: 0})[1].all()
    assert seeing(two_lights(tmp_path, 100), {EASTBOUND: 0, WESTBOUND: 0})[1].all()


def test_resco_has_no_such_rule(diamond):
    assert seeing(diamond, {EASTBOUND: 0, WESTBOUND: 0}, "resco")[1].all()
