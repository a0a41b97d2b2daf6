"""Green light optimal speed advice, aware of the queue: the nominal policy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenband.envs.eco.records import named
from greenband.scenarios.eco.approach import ACCEL_MPS2


class Glosa(NamedTuple):
    """A vehicle that would have to wait glides at the steady speed that reaches the back of its queue as that moves.

    The defaults were found by the search of `greenband tune glosa`, on the training contexts.
    """

    standoff_m: float = 16.7  # it aims for a point this far before the line,
    lead_s: float = 0.85  # this long before its turn
    queue_mps: float = 1.39  # for each second of green that goes to those ahead, the point lies further back
    queue_lead: float = 0.16  # and is reached earlier
    gain_hz: float = 0.47  # how fast it closes on that speed
    brake_mps2: float = 0.93  # the most that it brakes for it
    patience_s: float = 1.23  # a shorter wait is ignored
    hope_s: float = 0.1  # it still tries for a green that the forecast misses by less
    accel_mps2: float = 1.22  # when it has no reason to wait

    def act(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        seen = named(states)
        queue_s, margin_s = seen["into_green_s"], seen["margin_s"]
        distance_m = seen["distance_m"] - self.standoff_m - self.queue_mps * queue_s
        time_s = seen["crossing_s"] - self.lead_s - self.queue_lead * queue_s
        steady_mps = np.maximum(distance_m, 0) / np.maximum(time_s, 1)
        gliding = np.clip(self.gain_hz * (steady_mps - seen["speed_mps"]), -self.brake_mps2, self.accel_mps2)
        hopeful = (margin_s < 0) & (margin_s > -self.hope_s)
        return np.where((time_s < 1) | (seen["spare_s"] < self.patience_s) | hopeful, self.accel_mps2, gliding)


# The bounds within which it is tuned.
LEAST = Glosa(0, 0, 0, 0, 0.05, 0.1, 0, 0, 0.3)
MOST = Glosa(80, 12, 6, 1, 1, 3, 6, 8, ACCEL_MPS2)


class NoAdvice:
    """No nominal policy: under it, a residual is the whole action."""

    def act(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.zeros(len(states), np.float32)
