from itertools import count

import numpy as np
import pytest

from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.settings import SignalSettings
from greenband.policies.signals.q.plain import informed_weights, label_weights
from greenband.scenarios.load import load_scenario
from greenband.sim.detectors.readings import QUEUED
from greenband.sim.engine import Episode


@pytest.fixture(scope="module")
def crossroads():
    return load_scenario("crossroads")


def held(scenario, seconds, worlds=1, **settings):
    """Ask for the first stage all the time. Returns the environment, the last step and the stages that were shown."""
    env = SignalEnv(scenario, SignalSettings(**settings), map(Episode, count()), worlds=worlds)
    step, stages = env.reset(), []
    for _ in range(seconds):
        step = env.step(np.zeros((worlds, env.agents), int))
        stages.append(env.machine.stage.copy())
    return env, step, np.array(stages)


def by_hand(env, lanes, near_m, far_m, slower_than_mps=np.inf):
    """The vehicles on each lane whose distance from its end is in this range."""
    vehicles, counts = env.engine.vehicles[0, : env.engine.slots_used[0]], []
    for lane in lanes:
        own = vehicles[(vehicles["lane"] == lane) & (vehicles["speed_mps"] < slower_than_mps)]
        distances_m = env.scenario.network.lanes[lane].length_m - own["position_m"]
        counts.append(int(((near_m <= distances_m) & (distances_m <= far_m)).sum()))
    return counts


def test_the_papers_observation_and_reward_count_what_is_within_range(crossroads):
    env, step, _ = held(crossroads, 100, timing="resco", detection_m=90, observation="lanes", reward="queue")
    seen, lanes = {name: part[0, 0] for name, part in step.observation.items()}, env.detectors.zones.approach_lanes
    assert seen["vehicles"] == pytest.approx(by_hand(env, lanes, 0, 90))
    assert seen["queued"].tolist() == by_hand(env, lanes, 0, 90, slower_than_mps=2)
    assert seen["stage"].tolist() == [1, 0]
    assert seen["elapsed"] == 10
    assert step.reward[0, 0] == -seen["queued"].sum() < -5


def test_presslight_counts_thirds_and_pays_for_the_imbalance(crossroads):
    env, step, _ = held(crossroads, 100, timing="resco", detection_m=90, observation="segments", reward="pressure")
    zones, incoming, outgoing = (
        env.detectors.zones,
        step.observation["incoming"][0, 0],
        step.observation["outgoing"][0, 0],
    )
    assert incoming.T.tolist() == [by_hand(env, zones.approach_lanes, near_m, near_m + 30) for near_m in (0, 30, 60)]
    length_m = crossroads.network.lanes[zones.exit_lanes[0]].length_m
    assert outgoing.tolist() == by_hand(env, zones.exit_lanes, length_m - 90, length_m)
    assert step.reward[0, 0] == pytest.approx(outgoing.sum() - incoming.sum())


def test_the_informed_weights_are_the_papers_twelve(crossroads):
    env = held(crossroads, 0)[0]
    ((_, labels),) = label_weights(env).items()
    weights = {
        name.split(" (c")[0]: row for name, row in zip(labels["features"], informed_weights(env)[0], strict=True)
    }
    assert labels["stages"] == ["stage 0 (N+S)", "stage 1 (E+W)"]
    expected = {"showing stage 0 (N+S)": 1, "showing stage 1 (E+W)": -1}
    expected |= {f"queue from {side}": sign for side, sign in {"N": 1, "S": 1, "E": -1, "W": -1}.items()}
    assert {name: row.round(4).tolist() for name, row in weights.items()} == {k: [v, -v] for k, v in expected.items()}


def test_a_lane_whose_detector_is_dead_is_still_served(crossroads):
    _, step, stages = held(crossroads, 600, observation="lanes", reward="queue", dead_detectors=1)
    assert not step.observation["vehicles"].any()
    assert step.reward.sum() < 0, "training is charged for the queue that is really there"
    served_s = np.flatnonzero(stages == 1)
    assert np.diff([0, *served_s, 600]).max() < 120


def test_faults_come_at_the_rates_that_were_set():
    corridor, settings = load_scenario("corridor"), {"observation": "lanes", "timing": "resco", "worlds": 24}
    true = held(corridor, 120, **settings)[0].detectors.approaches[..., QUEUED]
    env, step, _ = held(corridor, 120, **settings, dead_detectors=0.25, detector_noise=0.2, lost_messages=0.4)
    ratios = env.detectors.approaches[..., QUEUED][true > 0] / true[true > 0]
    assert (ratios == 0).mean() == pytest.approx(0.25, abs=0.07)
    assert (ratios[ratios > 0].mean(), ratios[ratios > 0].std()) == pytest.approx((1, 0.2), abs=0.04)
    assert step.observation["delivered"].mean() == pytest.approx(0.6, abs=0.1)


def test_a_mistyped_observation_is_refused():
    with pytest.raises(ValueError, match="choose from stages, lanes"):
        SignalSettings(observation="lane")
