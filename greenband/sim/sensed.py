"""What every engine shows of a vehicle: as much as roadside sensors could tell, and no route."""

import numpy as np

STOPPED_MPS = 0.1  # below this speed SUMO counts a vehicle as waiting
GRIDLOCK_S = 600.0  # a vehicle that stands for this long is in a gridlock

SENSED = [
    ("lane", np.int32),  # index in the network's lanes, internal ones included; -1 marks a free slot
    ("position_m", np.float32),  # of its front, from the start of the lane
    ("speed_mps", np.float32),
    ("accel_mps2", np.float32),
    ("standing_s", np.float32),  # time since it last moved; a scheduled stop does not count
]
