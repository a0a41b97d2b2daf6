import numpy as np
import pytest

from greenband.platform.rllib.rollout import Rollout


def one_agent(due, reward, first=(), terminated=()):
    def flags(times):
        return np.isin(np.arange(len(reward)), times).reshape(-1, 1, 1)

    rows = {"time": np.array(due)} if due else {}
    return Rollout(rows, flags(due), flags(first), np.float32(reward).reshape(-1, 1, 1), flags(terminated))


def test_rewards_between_two_decisions_are_discounted_step_by_step():
    rollout = one_agent(due=[0, 3, 4], reward=[1, 2, 4, 8, 16])
    advantages, known = rollout.advantages(np.float32([10, 20, 40]), gamma=0.5, lambda_=0.5)
    second = 8 + 0.5 * 40 - 20
    assert known.tolist() == [True, True, False]
    assert advantages[:2] == pytest.approx([1 + 1 + 1 + 20 / 8 - 10 + second / 64, second])


def test_nothing_crosses_into_the_next_episode():
    rollout = one_agent(due=[0, 1, 2, 3], reward=[1, 1, 100, 100], first=[2])
    advantages, known = rollout.advantages(np.float32([0, 5, 1000, 1000]), gamma=1, lambda_=1)
    assert known.tolist() == [True, False, True, False]
    assert advantages[0] == 6


def test_a_finished_task_gives_its_return_less_the_baseline():
    rollout = one_agent(due=[0, 1, 3], reward=[0, 0, 7, 1], first=[0, 3], terminated=[2, 3])
    advantages, known = rollout.advantages(np.float32([2, 3, 4]), gamma=1, lambda_=1)
    assert known.all()
    assert advantages.tolist() == [5, 4, -3]


def test_a_decision_left_open_is_judged_in_a_later_rollout():
    earlier = one_agent(due=[0, 2], reward=[1, 2, 4, 8])
    quiet = one_agent(due=[], reward=[16]).after(earlier)
    joined = one_agent(due=[1], reward=[32, 64]).after(quiet)
    advantages, known = joined.advantages(np.float32([0, 100]), gamma=1, lambda_=1)
    assert joined.rows["time"].tolist() == [2, 1]
    assert known.tolist() == [True, False]
    assert advantages[0] == 4 + 8 + 16 + 32 + 100


@pytest.mark.parametrize("ending", [{"first": [2]}, {"terminated": [1]}])
def test_a_decision_whose_episode_is_over_is_not_carried(ending):
    later = one_agent(due=[0], reward=[1])
    assert later.after(one_agent(due=[0], reward=[1, 1, 1], **ending)) is later
