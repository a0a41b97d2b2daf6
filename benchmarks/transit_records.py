"""The default search against the published records and front, its speed, and a city of 1,000 stops.

Usage: python benchmarks/transit_records.py DATA OUT [records] [front] [speed] [large] [--cpus N]

Budgets count CPU time, so a busy machine gives the same results, later.
"""

import argparse
import csv
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from scipy.sparse.csgraph import floyd_warshall
from transit_study import CITIES, finished

import greenband
from greenband.platform.embedded import embedded_ray
from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.task import Task
from greenband.search.transit.annealing import Annealing
from greenband.search.transit.methods import Budget
from greenband.sim.transit.score import score_routes

LIMITS = {
    "mandl": {"routes": 6, "min_stops": 2, "max_stops": 8},
    "mumford0": {"routes": 12, "min_stops": 2, "max_stops": 15},
    **CITIES,
}
RECORDS = [  # city, alpha, the best published figure, our budget in seconds
    ("mandl", 1, 10.18, 2),
    ("mandl", 0, 63, 1),
    ("mumford0", 0, 94, 2),
    ("mumford1", 0, 408, 10),
    ("mumford3", 0, 1663, 10),
    ("mumford3", 1, 26.74, 60),
    ("mumford1", 1, 21.21, 100),
    ("mumford0", 1, 13.80, 60),
]


def records(given: argparse.Namespace) -> None:
    for city, alpha, record, budget_s in RECORDS:
        settings = {"scenario": given.data / "transit" / city, **LIMITS[city], "alpha": alpha, "budget_s": budget_s}
        out = given.out / f"{city}-{alpha}"
        (row,) = finished(greenband.tune, "transit", out, **settings, chains=given.cpus, clock="cpu").rows
        ours = row["mean_trip_min" if alpha else "route_time_min"]
        print(f"{city} alpha={alpha} budget_s={budget_s}: {ours:g} against {record}, feasible={row['feasible']}")


def front(given: argparse.Namespace) -> None:
    def points(file: Path) -> np.ndarray:
        rows = csv.DictReader(file.read_text().splitlines())
        return np.array([(row["mean_trip_min"], row["route_time_min"]) for row in rows], float)

    city = given.data / "transit" / "mumford3"
    settings = {"scenario": city, **LIMITS["mumford3"], "budget_s": 5, "clock": "cpu"}
    run = finished(greenband.tune, "transit-front", given.out / "front", **settings).folder
    ours, published = points(run / "front.csv"), points(city / "published-front.csv")
    covered = (ours[:, None] <= published).all(-1).any(0)
    print(f"front: our {len(ours)} points match or beat {covered.sum()} of the {len(published)} published ones")


def speed(given: argparse.Namespace) -> None:
    """The peer is SciPy's Floyd-Warshall on a ready matrix of rides, which is what a plain evaluator would call."""
    task = Task(load_city(given.data / "transit" / "mumford3"), **LIMITS["mumford3"])
    search = Annealing(task, np.random.default_rng(0))
    search.advance(0, 1)
    Budget(seconds=3).spend(search, time.thread_time)
    routes, rides = search.best(), np.full_like(task.city.link_min, np.inf)
    for route in routes:
        along = np.cumsum([0, *task.city.link_min[route[:-1], route[1:]]])
        pairs = np.ix_(route, route)
        rides[pairs] = np.minimum(rides[pairs], abs(along[:, None] - along) + task.transfer_min)
    costs_s = {"annealing step": 3 / search.evaluations}
    for name, call in {
        "exact": lambda: score_routes(task.city, routes),
        "SciPy": lambda: floyd_warshall(rides),
    }.items():
        started_s = time.thread_time()
        for _ in range(100):
            call()
        costs_s[name] = (time.thread_time() - started_s) / 100
    for name, cost_s in costs_s.items():
        print(f"{name}: {cost_s * 1e6:.1f} microseconds, {costs_s['SciPy'] / cost_s:.1f} times SciPy's rate")


def large(given: argparse.Namespace) -> None:
    """Memory is the peak over this process and Ray's, with shared pages counted once."""
    peak_bytes, over = [0], threading.Event()

    def watch() -> None:
        while not over.wait(2):
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                sizes = [process.memory_full_info() for process in family]
                peak_bytes.append(sum(getattr(size, "pss", size.uss) for size in sizes))

    threading.Thread(target=watch, daemon=True).start()
    settings = {"scenario": "city-1000", "routes": 120, "min_stops": 10, "max_stops": 40, "budget_s": 30}
    result = finished(greenband.tune, "transit", given.out / "large", **settings, chains=given.cpus)
    over.set()
    figures = json.loads((result.folder / "search.json").read_bytes())
    print(f"1,000 stops: {figures}, feasible={result.rows[0]['feasible']}, peak {max(peak_bytes) / 1e9:.2f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, speed, front, records)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cpus", type=int, default=min(2, os.cpu_count() or 1))
    arguments = parser.parse_args()
    with embedded_ray(cpus=arguments.cpus):
        for name in arguments.parts:
            parts[name](arguments)
