"""One approach to a signal, which is a policy's context, and the car that drives on every one."""

import math
from typing import NamedTuple

# The car of every vehicle, and the IDM parameters of its human driver.
LENGTH_M, MIN_GAP_M, HEADWAY_S = 5.0, 2.0, 1.0
ACCEL_MPS2, DECEL_MPS2, EMERGENCY_MPS2 = 1.5, 3.0, 9.0
SPEED_FACTORS = (0.8, 1.2)  # a driver's desired speed as a share of the limit, at least and at most

SATURATION_VPH = 1800.0  # what a lane passes in an hour of green, by the usual rule of thumb
HEAVY_LOAD = 0.72
# What can be simulated, with the name that a message gives it.
_RANGES = {
    "lanes": ("the number of lanes", 1, 12),
    "length_m": ("the length in m", 30, 5000),
    "slope": ("the slope (rise over run)", -0.14, 0.14),
    "limit_mps": ("the speed limit in m/s", 4, 37),
    "inflow_vph": ("the flow in vehicles an hour per lane", 1, SATURATION_VPH),
    "green_s": ("the green in s", 4, 600),
    "yellow_s": ("the yellow in s", 1, 30),
    "red_s": ("the red in s", 1, 600),
}


class Approach(NamedTuple):
    """The signal shows green, yellow and red in turn. Past its stop line the road goes on, on the same slope."""

    length_m: float  # up to the stop line
    lanes: int
    slope: float  # rise over run
    limit_mps: float
    inflow_vph: float  # per lane
    green_s: int
    red_s: int
    offset_s: int = 0  # a green starts at this clock time
    name: str = ""
    own_yellow_s: int | None = None

    @property
    def yellow_s(self) -> int:
        """Its own, or else that of the ITE formula for the fastest driver."""
        return self.own_yellow_s or max(math.ceil(1 + self.limit_mps * SPEED_FACTORS[1] / (2 * DECEL_MPS2)), 3)

    @property
    def cycle_s(self) -> int:
        return self.green_s + self.yellow_s + self.red_s

    @property
    def exit_m(self) -> float:
        """Twice the distance in which a car that starts at the line can reach the limit, and some more."""
        return round(50 + self.limit_mps**2 / ACCEL_MPS2)

    @property
    def room(self) -> int:
        """How many vehicles fit on it."""
        return self.lanes * math.ceil((self.length_m + self.exit_m) / LENGTH_M)

    @property
    def load(self) -> float:
        """Demand as a share of what the green can serve."""
        return self.inflow_vph * self.cycle_s / (SATURATION_VPH * self.green_s)

    @property
    def heavy(self) -> bool:
        return self.load >= HEAVY_LOAD

    def fault(self) -> str:
        """Why it cannot be simulated; empty if it can."""
        for field, (meaning, least, most) in _RANGES.items():
            if not least <= (value := getattr(self, field)) <= most:
                return f"{meaning} is {value:g}, outside {least:g} to {most:g}"
        return ""
