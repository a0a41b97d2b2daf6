"""A stretch of experience, and the advantages of the decisions in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tree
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

    def after(self, earlier: "Rollout") -> "Rollout":
        """This rollout, led by the decisions at the end of the one before it, whose outcome only this one shows.

        Dropping those would drop mostly the actions that take long to play out.
        """
        ended = earlier.due | earlier.first | earlier.terminated
        last = len(ended) - 1 - ended[::-1].argmax(axis=0)
        open_ = earlier.due & ~earlier.terminated & (np.arange(len(ended))[:, None, None] == last) & ~self.first[0]
        if not open_.any():
            return self
        start, kept = open_.any(axis=(1, 2)).argmax(), np.flatnonzero(open_[earlier.due])
        rows = tree.map_structure(lambda old: old[kept], earlier.rows)
        return Rollout(
            tree.map_structure(lambda *parts: np.concatenate(parts), rows, self.rows) if self.rows else rows,
            np.concatenate([open_[start:], self.due]),
            np.concatenate([earlier.first[start:], self.first]),
            np.concatenate([earlier.reward[start:], self.reward]),
            np.concatenate([earlier.terminated[start:], self.terminated]),
        )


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
