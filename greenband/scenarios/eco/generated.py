"""`eco-600`. Its ranges are the 5th to 95th percentiles of 543 approaches in Salt Lake City, rounded."""

import numpy as np

from greenband.scenarios.eco.approach import Approach

_COUNT = 600
_LANES = {1: 0.29, 2: 0.33, 3: 0.29, 4: 0.09}
_LIMITS_MPH = {20: 0.07, 25: 0.23, 30: 0.38, 35: 0.13, 40: 0.17, 45: 0.02}
_LENGTH_M = (125, 310, 640)  # least, most likely, most
_SLOPE = (-0.04, 0.0, 0.04)
_GREEN_SHARE, _CYCLE_S, _INFLOW_VPH = (0.15, 0.73), (60, 120), (60, 1500)
_HEAVY_INFLOW_VPH, _HEAVY_PHASE_S = (675, 900), (25, 30)


def generate_approaches() -> tuple[list[Approach], list[Approach]]:
    """480 for training, and the 120 that it never sees. Every third is heavy, and none of the others is."""
    random = np.random.default_rng(_COUNT)
    approaches = [_draw(random, number % 3 == 0)._replace(name=f"{number:03d}") for number in range(_COUNT)]
    return approaches[: _COUNT * 4 // 5], approaches[_COUNT * 4 // 5 :]


def _draw(random: np.random.Generator, heavy: bool) -> Approach:
    lanes, limit_mph = (int(random.choice(list(odds), p=list(odds.values()))) for odds in (_LANES, _LIMITS_MPH))
    length_m, slope = round(random.triangular(*_LENGTH_M)), round(random.triangular(*_SLOPE), 4)
    while True:
        if heavy:
            inflow_vph, green_s, red_s = random.uniform(*_HEAVY_INFLOW_VPH), *random.uniform(*_HEAVY_PHASE_S, 2)
        else:
            inflow_vph, share, cycle_s = (random.uniform(*each) for each in (_INFLOW_VPH, _GREEN_SHARE, _CYCLE_S))
            green_s, red_s = share * cycle_s, (1 - share) * cycle_s - 4
        times_s = round(green_s), round(red_s)
        approach = Approach(length_m, lanes, slope, round(limit_mph * 0.44704, 2), round(inflow_vph), *times_s)
        if approach.heavy == heavy:
            return approach._replace(offset_s=int(random.integers(approach.cycle_s)))
