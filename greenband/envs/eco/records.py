"""What the environment knows of each road and vehicle, and what an agent observes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.eco.arrivals import Case
from greenband.sim.emissions import slope_deg

Record = Any  # one row of a record array
Table = NDArray[Any]
_F, _I = np.float32, np.int32

_CONTEXT = ("length_m", "lanes", "slope", "limit_mps", "inflow_vph", "green_s", "red_s")
_OWN = (*_CONTEXT, "yellow_s", "cycle_s", "offset_s", "exit_m", "load")
ROAD = np.dtype([(name, _F) for name in (*_OWN, "adoption", "slope_deg")])

CAR = np.dtype(
    [
        ("road", _I),
        ("track", _I),  # its lane, before and after the line; no two roads share a number
        ("slot", _I),  # in the engine
        ("agent", _I),  # -1 for a human
        ("distance_m", _F),  # from its front to the stop line; negative beyond it
        ("speed_mps", _F),
        ("accel_mps2", _F),
        ("desired_mps", _F),
        ("delay_s", _F),  # forecast for the rest of its trip
        ("waste_s", _F),  # forecast too: the green that will go unused just before it
        ("charged_s", _F),  # what of that its reward has counted
        ("trip_g", _F),  # what its whole trip was last forecast to cost
        ("cruising_gpm", _F),  # the cost of a metre at its desired speed
        ("due_s", _I),
        ("seen_s", _I),  # 0 until it enters
        ("crossed_s", _I),  # 0 until it passes the line
        ("left_s", _F),  # 0 until it leaves
        ("co2_g", (_F, 2)),  # by each emission model
        ("jerk_mps3", _F),  # summed over its steps
        ("steps", _I),
        ("close_steps", _I),  # with less than a second's headway
        ("stops", _I),
        ("equipped", np.bool_),
        ("ran_red", np.bool_),
        ("collided", np.bool_),
    ],
    align=True,
)

# What an agent observes, with the size that a model should take as large.
FEATURES = {
    "speed_mps": 10.0,
    "accel_mps2": 1.0,
    "desired_mps": 15.0,
    "distance_m": 100.0,  # to the stop line
    "lowest_mps2": 3.0,  # the safety limit
    "highest_mps2": 1.5,
    "leader_gap_m": 25.0,  # bumper to bumper, at most 150
    "leader_faster_mps": 4.0,
    "leader_accel_mps2": 1.0,
    "leader_equipped": 1.0,
    "follower_gap_m": 25.0,
    "follower_faster_mps": 4.0,
    "follower_equipped": 1.0,
    "ahead": 10.0,  # vehicles in its lane, up to the line
    "behind": 10.0,
    "green_left_s": 15.0,  # 0 outside a green
    "green_in_s": 15.0,  # 0 during a green
    "crossing_s": 15.0,  # the forecast: when it can cross the line, given the signal and those ahead
    "spare_s": 8.0,  # how much later that is than on an empty road under green
    "slack_s": 4.0,  # the time that it can lose without holding up itself or those behind
    "margin_s": 6.0,  # green left when its turn comes; negative by the time that it misses one
    "into_green_s": 10.0,  # how long its green will have lasted when it crosses
    "steady_faster_mps": 4.0,  # how much faster the steady speed is that reaches the line just then
    "length_m": 400.0,  # the context, from here on
    "lanes": 3.0,
    "slope": 0.04,
    "limit_mps": 15.0,
    "inflow_vph": 800.0,
    "green_s": 50.0,
    "red_s": 50.0,
    "adoption": 1.0,
}
STATE = np.dtype([(name, _F) for name in FEATURES])


def named(states: NDArray[np.float32]) -> Table:
    """[..., feature] observations as records, whose fields are `FEATURES`. They share their memory."""
    return states.view(STATE)[..., 0]


def road_table(cases: Sequence[Case]) -> Table:
    rows = [
        (*(getattr(case.approach, name) for name in _OWN), case.adoption, slope_deg(case.approach.slope))
        for case in cases
    ]
    return np.array(rows, ROAD)
