"""Policy iteration on a Markov decision process that is estimated from counted transitions."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_MOST_IMPROVEMENTS = 50
_TOLERANCE = 1e-3  # of the values, relative to the rewards


def solve(
    counts: csr_array, rewards: NDArray[np.float64], discount: float, least_count: float = 1
) -> NDArray[np.int64]:
    """The best action in each state, or -1 where none was tried `least_count` times.

    `counts` is [state * actions + action, next state], and `rewards` is the sum over those, [state, action].
    A state without an action is worth as much as the poorest one.
    """
    states, actions = rewards.shape
    tries = counts.sum(axis=1).reshape(states, actions)
    known = tries >= least_count
    solved, each = known.any(axis=1), np.arange(states)
    model = csr_array(counts / np.maximum(tries.reshape(-1, 1), 1e-12))
    mean_rewards = rewards / np.maximum(tries, 1e-12)
    sweeps = int(np.log(_TOLERANCE) / np.log(discount))
    policy, values = tries.argmax(axis=1), np.zeros(states)
    for _ in range(_MOST_IMPROVEMENTS if solved.any() else 0):
        followed, earned = model[each * actions + policy], mean_rewards[each, policy]
        for _ in range(sweeps):
            values = earned + discount * (followed @ values)
            values[~solved] = values[solved].min()
        worth = np.where(known, mean_rewards + discount * (model @ values).reshape(states, actions), -np.inf)
        better = worth.max(axis=1) > worth[each, policy] + _TOLERANCE * np.abs(mean_rewards).mean()
        if not better.any():
            break
        policy = np.where(better, worth.argmax(axis=1), policy)
    return np.where(solved, policy, -1)
