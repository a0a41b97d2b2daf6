"""Rules that score each stage by a weighted sum of its features, and ask for the best."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from greenband.envs.batch import Step
from greenband.envs.signals.features import STAGE_FEATURES


class Controller(Protocol):
    """It is built from the `SignalEnv` that it will run in."""

    def act(self, step: Step) -> NDArray[Any]:
        """[world, agent] the stage that each light asks for."""


def stage_weights(served: Mapping[str, float], **others: float) -> NDArray[np.float32]:
    """Weights for `STAGE_FEATURES`, from those of a served lane's features, kept green or not, and the others."""
    named = {f"{group}_{name}": weight for group in ("kept", "gained") for name, weight in served.items()} | others
    weights = np.zeros(len(STAGE_FEATURES), np.float32)
    weights[[STAGE_FEATURES.index(name) for name in named]] = list(named.values())
    return weights


_VEHICLES = {"queued": 1.0} | {f"arriving_in_{s}s": w for s, w in {0: 1, 2: 1, 4: 1, 7: 1, 11: 0.5, 16: 0.2}.items()}
_HOLDING = {"current": 0.5, "kept_slowed": 2.0, "kept_stalled": -0.5, "overdue": 5.0}
GREEDY = stage_weights(_VEHICLES, **_HOLDING)
MAX_PRESSURE = stage_weights(_VEHICLES | {"exit_queued": -1}, **_HOLDING)


class StageRule:
    def __init__(self, weights: NDArray[np.float32]) -> None:
        """`weights` is [feature], or [world, feature] to try a different rule in each world."""
        self._weights = np.asarray(weights, np.float32).reshape(-1, len(STAGE_FEATURES), 1)

    def act(self, step: Step) -> NDArray[np.intp]:
        stages, mask = step.observation["stages"], step.observation["action_mask"]
        scores = stages.reshape(len(stages), -1, len(STAGE_FEATURES)) @ self._weights
        return np.where(mask, scores.reshape(mask.shape), -np.inf).argmax(axis=-1)


class Greedy(StageRule):
    def __init__(self, env: object) -> None:
        super().__init__(GREEDY)


class MaxPressure(StageRule):
    def __init__(self, env: object) -> None:
        super().__init__(MAX_PRESSURE)
