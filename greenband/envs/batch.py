"""The interface of every job's environment: many worlds with a fixed number of agent slots, as arrays."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Observation = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Step:
    """What the agents see now, and what the last actions earned. The arrays are valid until the next call."""

    observation: Observation  # each [world, agent, ...]
    reward: NDArray[np.float32]  # [world, agent] since the previous step
    alive: NDArray[np.bool_]  # [world, agent] the slot holds an agent
    first: NDArray[np.bool_]  # [world, agent] the agent is new: nothing earlier in this slot belongs to it
    due: NDArray[np.bool_]  # [world, agent] it has a choice to make; the other agents' actions are ignored
    terminated: NDArray[np.bool_]  # [world, agent] its task is over, as opposed to cut off by the clock
    done: NDArray[np.bool_]  # [world] the episode has ended; the world stands still until it is reset

    def due_rows(self) -> Observation:
        """A copy of what the agents with a choice observe, each [row, ...], in the order of `np.nonzero(due)`."""
        rows = np.flatnonzero(self.due)
        return {name: seen.reshape(-1, *seen.shape[2:]).take(rows, axis=0) for name, seen in self.observation.items()}


class BatchEnv(Protocol):
    worlds: int
    agents: int
    observation_space: spaces.Dict  # of one agent
    action_space: spaces.Space[Any]  # of one agent

    def reset(self, worlds: NDArray[np.bool_] | None = None) -> Step:
        """Start a new episode in the chosen worlds, or in all. The step describes every world."""

    def step(self, actions: NDArray[Any]) -> Step:
        """Apply actions, [world, agent, ...], in every world that is not done."""

    def metrics(self) -> dict[str, float]:
        """Figures to log, over the time since the last call."""

    def close(self) -> None:
        """Release threads and processes."""
