"""CO2 by speed, acceleration and slope, from SUMO's own models, and never less than at idle.

SUMO cuts the fuel to zero while a car slows, so that a sawtooth of speed would seem to save nearly half of it.
"""

import math
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import sumo
from numpy.typing import NDArray

from greenband.jit import inlined
from greenband.scenarios.eco.roads import EMISSION_CLASS
from greenband.scenarios.tools import run_tool

HBEFA4, PHEMLIGHT5 = EMISSION_CLASS, "PHEMlight5/PC_EU4_G"  # the same class of car

# The first value, the step and the number of values. Every model is at its floor below the lowest acceleration.
_SLOPES_DEG, _SPEEDS_MPS, _ACCELS_MPS2 = (-8.0, 1.0, 17), (0.0, 1.0, 46), (-2.6, 0.1, 43)


@cache
def emission_table(model: str) -> NDArray[np.float32]:
    """[slope, speed, acceleration] grams a second, for `co2_gps` to read."""
    options = ["--emission-class", model, "--phemlight-path", f"{Path(sumo.SUMO_HOME, 'data', 'emissions')}/"]
    for axis, (first, step, count) in {"s": _SLOPES_DEG, "v": _SPEEDS_MPS, "a": _ACCELS_MPS2}.items():
        options += [f"--{axis}-min={first}", f"--{axis}-step={step}", f"--{axis}-max={first + step * (count - 0.5)}"]
    with tempfile.TemporaryDirectory() as folder:
        run_tool("emissionsMap", *options, "--output", "map.csv", folder=Path(folder))
        pieces = Path(folder, "map.csv").read_text(encoding="utf-8").split(";CO2;")[1:]
    milligrams = np.array([piece.partition("\n")[0] for piece in pieces], np.float32)
    grams = milligrams.reshape(_SPEEDS_MPS[2], _ACCELS_MPS2[2], _SLOPES_DEG[2]).transpose(2, 0, 1) / 1000
    idle_gps = grams[round(-_SLOPES_DEG[0] / _SLOPES_DEG[1]), 0, round(-_ACCELS_MPS2[0] / _ACCELS_MPS2[1])]
    return np.ascontiguousarray(grams.clip(min=idle_gps))


def slope_deg(rise_over_run: float) -> float:
    return math.degrees(math.atan(rise_over_run))


@inlined
def idle_gps(table: NDArray[np.float32]) -> float:
    return table[0, 1, 0]


@inlined
def co2_gps(table: NDArray[np.float32], speed_mps: float, accel_mps2: float, slope_deg: float) -> float:
    """Interpolate. As in SUMO, the speed is the one that the acceleration has led to."""
    slope, across = _locate(slope_deg, _SLOPES_DEG)
    speed, along = _locate(speed_mps, _SPEEDS_MPS)
    accel, up = _locate(accel_mps2, _ACCELS_MPS2)
    total = 0.0
    for row, weight in ((slope, 1 - across), (slope + 1, across)):
        slow = table[row, speed, accel] * (1 - up) + table[row, speed, accel + 1] * up
        fast = table[row, speed + 1, accel] * (1 - up) + table[row, speed + 1, accel + 1] * up
        total += weight * (slow + (fast - slow) * along)
    return total


@inlined
def _locate(value: float, axis: tuple[float, float, int]) -> tuple[int, float]:
    place = min(max((value - axis[0]) * (1 / axis[1]), 0.0), axis[2] - 1.001)
    return int(place), place - int(place)
