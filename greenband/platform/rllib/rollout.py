"""A stretch of experience, and the advantages of the decisions in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tree
from numpy.typing import NDArray

from greenband.jit import kernel

_SLOT = np.dtype([("future", np.float64), ("trace", np.float64), ("has_future", np.bool_)], align=True)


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
        columns: list[Any] = [self.due, self.first, self.reward, self.terminated]
        due, first, reward, terminated = (column.reshape(len(self.due), -1) for column in columns)
        slots = np.zeros(due.shape[1], _SLOT)
        _estimate(due, first, reward, terminated, values, gamma, lambda_, slots, advantages, known)
        return advantages, known

    def after(self, earlier: "Rollout") -> "Rollout":
        """This rollout, led by the decisions at the end of the one before it, whose outcome only this one shows.

        Dropping those would drop mostly the actions that take long to play out.
        """
        open_, unclosed = np.zeros_like(earlier.due), ~self.first[0]
        for time in reversed(range(len(open_))):
            unclosed &= ~earlier.terminated[time]
            open_[time] = unclosed & earlier.due[time]
            unclosed &= ~(earlier.due[time] | earlier.first[time])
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
    due: NDArray[np.bool_],
    first: NDArray[np.bool_],
    reward: NDArray[np.float32],
    terminated: NDArray[np.bool_],
    values: NDArray[np.float32],
    gamma: float,
    lambda_: float,
    slots: NDArray[Any],
    advantages: NDArray[np.float32],
    known: NDArray[np.bool_],
) -> None:
    row = len(values)
    for time in range(due.shape[0] - 1, -1, -1):
        for index in range(due.shape[1] - 1, -1, -1):
            slot = slots[index]
            if terminated[time, index]:
                slot.has_future, slot.future, slot.trace = True, 0.0, 0.0
            slot.future = reward[time, index] + gamma * slot.future
            slot.trace *= gamma * lambda_
            if due[time, index]:
                row -= 1
                slot.trace = slot.future - values[row] + slot.trace if slot.has_future else 0.0
                advantages[row], known[row] = slot.trace, slot.has_future
                slot.has_future, slot.future = True, values[row]
            if first[time, index]:
                slot.has_future = False
