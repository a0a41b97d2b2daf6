"""A stretch of experience, and the advantages of the decisions in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.jit import kernel


@dataclass(frozen=True, eq=False)
class Rollout:
    """Only decisions are kept whole: one row for each true entry of `due`, in the order of `np.nonzero(due)`."""

    rows: dict[str, Any]  # RLlib's columns, each [row, ...]: obs (a dict), actions, action_logp
    due: NDArray[np.bool_]  # [time, world, agent]
    first: NDArray[np.bool_]  # [time, world, agent]
    reward: NDArray[np.float32]  # [time, world, agent] earned during that step
    terminated: NDArray[np.bool_]  # [time, world, agent] by the end of that step

    def advantages(
        self, values: NDArray[np.float32], gamma: float, lambda_: float
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Generalised advantage estimates, [row], and the rows that have one. Both factors apply per step.

        An agent's last decision before the clock or the rollout cut it off has none: its value stands for the rest.
        """
        advantages = np.zeros(len(values), np.float32)
        known = np.zeros(len(values), np.bool_)
        row = np.cumsum(self.due) - 1
        columns: list[Any] = [row, self.due, self.first, self.reward, self.terminated]
        row, due, first, reward, terminated = (column.reshape(len(self.due), -1) for column in columns)
        _estimate(row, due, first, reward, terminated, values, gamma, lambda_, advantages, known)
        return advantages, known


@kernel
def _estimate(
    row: NDArray[np.int64],
    due: NDArray[np.bool_],
    first: NDArray[np.bool_],
    reward: NDArray[np.float32],
    terminated: NDArray[np.bool_],
    values: NDArray[np.float32],
    gamma: float,
    lambda_: float,
    advantages: NDArray[np.float32],
    known: NDArray[np.bool_],
) -> None:
    for slot in range(due.shape[1]):
        has_future, future, trace = False, 0.0, 0.0
        for time in range(due.shape[0] - 1, -1, -1):
            if terminated[time, slot]:
                has_future, future, trace = True, 0.0, 0.0
            future = reward[time, slot] + gamma * future
            trace *= gamma * lambda_
            if due[time, slot]:
                here = row[time, slot]
                trace = future - values[here] + trace if has_future else 0.0
                advantages[here], known[here] = trace, has_future
                has_future, future = True, values[here]
            if first[time, slot]:
                has_future = False
