"""The totals of each case at the end of an episode, over every vehicle that was due."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from greenband.envs.eco.env import EcoEnv
from greenband.envs.eco.records import Table
from greenband.jit import kernel
from greenband.scenarios.eco.approach import LENGTH_M
from greenband.scenarios.eco.arrivals import Case
from greenband.sim.emissions import co2_gps, idle_gps

_MEANS = (
    *("co2_g", "phemlight_co2_g", "sumo_co2_g", "least_co2_g"),
    *("delay_s", "travel_time_s", "stops", "jerk_mps3", "exit_speed_share"),
)
_TOTALS = (*_MEANS, "vehicles", "arrived", "throughput", "collisions", "red_runs", "agent_s", "close_s")
_BY_SCENARIO = ("vehicles", "co2_g", "phemlight_co2_g", "least_co2_g", "travel_time_s", "throughput")
ACCOUNT = np.dtype([(name, np.float64) for name in _TOTALS])


def settle_accounts(env: EcoEnv) -> Table:
    """[case] ACCOUNT: sums over vehicles. SUMO's own CO2 is known only for all cases together, and is shared out."""
    cars, roads, tables = env.traffic.cars, env.traffic.roads, env.traffic.tables
    now_s, outcome = float(env.engine.time_s[0]), env.engine.outcome(0)
    shut_out_s = np.where(cars["seen_s"] == 0, now_s - cars["due_s"], 0)
    co2_g = cars["co2_g"] + shut_out_s[:, None] * tables.min(axis=(1, 2, 3))
    travel_s = np.where(cars["left_s"] > 0, cars["left_s"], now_s) - cars["due_s"]
    road_m = (roads["length_m"] + roads["exit_m"] - LENGTH_M)[cars["road"]]
    driven_m = np.where(cars["left_s"] > 0, road_m, (roads["length_m"] - LENGTH_M)[cars["road"]] - cars["distance_m"])
    start_s, end_s = np.array([(case.start_s, case.end_s) for case in env.roads.cases])[cars["road"]].T
    least_g = np.zeros(len(cars))
    _least_co2(cars, roads, tables[0], least_g)
    each = {
        "vehicles": np.ones(len(cars)),
        "arrived": cars["left_s"] > 0,
        "co2_g": co2_g[:, 0],
        "phemlight_co2_g": co2_g[:, 1],
        "sumo_co2_g": np.full(len(cars), np.nan if outcome.sumo_co2_g is None else outcome.sumo_co2_g),
        "least_co2_g": least_g,
        "travel_time_s": travel_s,
        "delay_s": travel_s - (cars["seen_s"] > 0) * driven_m / cars["desired_mps"],
        "throughput": ((cars["crossed_s"] > 0) & (cars["crossed_s"] <= end_s)) * 3600 / (end_s - start_s),
        "stops": cars["stops"],
        "jerk_mps3": cars["jerk_mps3"] / np.maximum(cars["steps"], 1),
        "exit_speed_share": cars["speed_mps"] / cars["desired_mps"],
        "collisions": cars["collided"],
        "red_runs": cars["ran_red"],
        "agent_s": cars["steps"] * cars["equipped"],
        "close_s": cars["close_steps"] * cars["equipped"],
    }
    accounts = np.zeros(len(roads), ACCOUNT)
    for name, values in each.items():
        accounts[name] = np.bincount(cars["road"], values, len(roads))
    return accounts


def figures(cases: Sequence[Case], accounts: Table) -> dict[str, Any]:
    """The figures that `evaluate` reports: means per vehicle, counts, and each scenario's totals."""
    total = {name: float(accounts[name].sum()) for name in _TOTALS}
    means = {name: round(total[name] / max(total["vehicles"], 1), 3) for name in _MEANS if not math.isnan(total[name])}
    scenarios = {
        "name": [case.approach.name for case in cases],
        "adoption": [case.adoption for case in cases],
        "heavy": [case.approach.heavy for case in cases],
        **{name: accounts[name].round(1).tolist() for name in _BY_SCENARIO},
    }
    return {
        **means,
        **{name: round(total[name]) for name in ("vehicles", "arrived", "collisions", "red_runs")},
        "throughput": round(total["throughput"] / len(cases), 3),
        "short_headway_share": round(total["close_s"] / max(total["agent_s"], 1), 6),
        "gridlock": total["arrived"] < total["vehicles"],
        "scenarios": scenarios,
    }


@kernel
def _least_co2(cars: Table, roads: Table, table: Table, least_g: Table) -> None:
    """The bound: alone, at the cheapest steady speed that reaches the line no sooner than the red allows."""
    for row in range(len(cars)):
        car = cars[row]
        road = roads[car.road]
        road_m = road.length_m + road.exit_m - LENGTH_M
        into_s = (car.due_s + (road.length_m - LENGTH_M) / car.desired_mps - road.offset_s) % road.cycle_s
        wait_s = road.cycle_s - into_s if into_s > road.green_s + road.yellow_s else 0.0
        speed_mps, least_g[row] = road_m / (road_m / car.desired_mps + wait_s), np.inf
        while speed_mps > 0.5:
            least_g[row] = min(least_g[row], co2_gps(table, speed_mps, 0.0, road.slope_deg) * road_m / speed_mps)
            speed_mps *= 0.97
        least_g[row] = min(least_g[row], idle_gps(table) * road_m / speed_mps)
