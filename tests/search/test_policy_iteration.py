"""A decision process that can be solved by hand."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from greenband.search.policy_iteration import solve

# Action 0 stays and action 1 moves on. Staying earns 1 in state 0 and 3 in state 2; state 3 was only ever arrived at.
COUNTS = csr_array(
    np.array([[9, 0, 0, 0], [0, 5, 0, 0], [0, 9, 0, 0], [0, 0, 5, 0], [0, 0, 9, 0], [0, 0, 0, 1], [0] * 4, [0] * 4])
)
REWARDS = np.array([[9.0, 0], [0, 0], [27, 500], [0, 0]])


@pytest.mark.parametrize(("discount", "first_action"), [(0.55, 0), (0.6, 1)])
def test_the_far_reward_wins_once_the_discount_squared_exceeds_a_third(discount, first_action):
    assert solve(COUNTS, REWARDS, discount, least_count=2).tolist() == [first_action, 1, 0, -1]


def test_one_lucky_try_counts_only_if_that_is_enough():
    assert solve(COUNTS, REWARDS, 0.6, least_count=1)[2] == 1
