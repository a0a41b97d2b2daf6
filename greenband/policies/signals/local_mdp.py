"""A controller without detectors: a table from a light's stage, its neighbours' and the elapsed time to a stage."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.envs.batch import Step
from greenband.envs.signals.env import SignalEnv
from greenband.errors import UserError
from greenband.policies.file import PolicyFile

Table = NDArray[np.int64]  # rows of a state and its stage, sorted by state

_NEIGHBOURS, _TICK_S, _TICKS = 4, 2, 40
_UNKNOWN_GREEN_S = 30  # in a state that the table lacks, a stage ends after this long


class LocalStates:
    """Numbers each light's state.

    `as_printed`, yellow is part of a light's configuration, and time runs from the last change at any of the five
    lights. That hides from a light how long its own traffic has waited, so otherwise time runs from its own change.
    """

    def __init__(self, env: SignalEnv, as_printed: bool) -> None:
        self._env, self._as_printed = env, as_printed
        self._members: NDArray[np.int64] = np.column_stack([np.arange(env.agents), env.neighbours[:, :_NEIGHBOURS]])
        self._radix = (2 * env.stage_count) ** np.arange(self._members.shape[1] + 1, dtype=np.int64)
        self._signals = np.concatenate([light.signals for light in env.lights])
        self._first_signals = np.cumsum([0, *(len(light.signals) for light in env.lights[:-1])])
        self._last, self._steady_s = np.full((2, env.worlds, env.agents), -1)

    def read(self) -> NDArray[np.int64]:
        """[world, light] Call it once for each decision."""
        env = self._env
        showing = 2 * env.machine.stage.astype(np.int64)
        if self._as_printed:
            showing += np.logical_or.reduceat(env.shown[:, self._signals] == ord("y"), self._first_signals, axis=1)
        around: NDArray[np.int64] = (showing[:, self._members] * (self._members >= 0)) @ self._radix[:-1]
        self._steady_s = np.where(around == self._last, self._steady_s + env.settings.decision_s, 0)
        self._last = around
        ticks: NDArray[np.int64] = np.minimum(
            (self._steady_s if self._as_printed else env.machine.elapsed_s) // _TICK_S, _TICKS - 1
        )
        return (self._members[:, 0] * self._radix[-1] + around) * _TICKS + ticks


def look_up(table: Table, states: NDArray[np.int64], env: SignalEnv) -> NDArray[np.int64]:
    machine = env.machine
    in_turn = (machine.stage + (machine.elapsed_s >= _UNKNOWN_GREEN_S)) % [len(each) for each in machine.stages]
    if not len(table):
        return in_turn.astype(np.int64)
    rows = table[np.searchsorted(table[:, 0], states).clip(max=len(table) - 1)]
    return np.where(rows[..., 0] == states, rows[..., 1], in_turn)


def describe_lights(env: SignalEnv) -> dict[str, Any]:
    return {light.id: list(stages) for light, stages in zip(env.lights, env.machine.stages, strict=True)}


class LocalPolicy:
    def __init__(self, policy: PolicyFile, env: SignalEnv) -> None:
        if policy.description.get("lights") != describe_lights(env):
            raise UserError(f"this local MDP was solved for other lights than those of {env.scenario.name}")
        self._table, self._env = np.asfortranarray(policy.weights["table"]), env
        self._states = LocalStates(env, bool(policy.description.get("as_printed")))

    def act(self, step: Step) -> NDArray[np.int64]:
        return look_up(self._table, self._states.read(), self._env)
