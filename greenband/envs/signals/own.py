"""The user's own controller, reward and observation, with what they give checked."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from greenband.envs.batch import Observation, Step
from greenband.errors import UserError
from greenband.guard import Guard, described

if TYPE_CHECKING:
    from greenband.envs.signals.env import SignalEnv


class _Part:
    def __init__(self, reference: str, env: "SignalEnv") -> None:
        self._guard = Guard(reference, env=env)
        self._shape, self._stage_count = (env.worlds, env.agents), env.stage_count


class OwnController(_Part):
    def act(self, step: Step) -> NDArray[Any]:
        stages = self._guard.numbers(self._guard.call("act", step), "[world, agent] stages", self._shape)
        if (wrong := (stages < 0) | (stages >= self._stage_count) | (stages % 1 != 0)).any():
            raise self._guard.mistake(f"whole stages from 0 to {self._stage_count - 1}", f"{stages[wrong][0]:g}")
        return stages


class OwnReward(_Part):
    def __call__(self) -> NDArray[Any]:
        return self._guard.numbers(self._guard.call("__call__"), "[world, agent] rewards", self._shape)


class OwnObservation(_Part):
    def __init__(self, reference: str, env: "SignalEnv") -> None:
        super().__init__(reference, env)
        space = getattr(self._guard.instance, "space", None)
        if not isinstance(space, Mapping) or any(getattr(part, "shape", None) is None for part in space.values()):
            raise UserError(f"{reference} must have a `space`: a gymnasium Dict of Boxes, for one agent")
        self.space = spaces.Dict({**space})

    def reset(self, world: int) -> None:
        self._guard.call("reset", world)

    def __call__(self, seconds: int) -> Observation:
        """Each array takes its space's type, since NumPy's default is not torch's."""
        given = self._guard.call("__call__", seconds)
        if not isinstance(given, Mapping) or {*given} != {*self.space}:
            found = f"the keys {[*given]}" if isinstance(given, Mapping) else described(given)
            raise self._guard.mistake(f"a dict with the keys of its space, {[*self.space]}", found)
        return {name: self._array(given[name], name, part) for name, part in self.space.items()}

    def _array(self, given: Any, name: str, space: Any) -> NDArray[Any]:
        array = self._guard.numbers(given, f"[world, agent, ...] '{name}'", (*self._shape, *space.shape))
        return np.ascontiguousarray(array, space.dtype)
