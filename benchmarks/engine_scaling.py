"""How loading, stepping and memory grow from a grid of 100 lights to one of 1,000.

usage: python benchmarks/engine_scaling.py

Each grid has 25 random trips of up to eight blocks for each light, over 15 minutes. Times are CPU times, those of
SUMO's programs included. Memory is that of the compiled model and one world, for each trip.
"""

import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from greenband.scenarios.load import load_scenario
from greenband.scenarios.street_grid import write_plain_grid
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

DURATION_S, TRIPS_PER_LIGHT = 900, 25


def cpu_s():
    return sum(psutil.Process().cpu_times()[:4])


def write_trips(path, columns, rows):
    random, count, lines = np.random.default_rng(0), columns * rows * TRIPS_PER_LIGHT, []
    for number in range(count):
        start = random.integers(1, (columns, rows + 1))
        end = np.clip(start + random.integers(-4, 5, 2), 1, (columns - 1, rows))
        origin, destination = (f"c{column}r{row}-c{column + 1}r{row}" for column, row in (start, end))
        lines.append(
            f'<trip id="{number}" depart="{number * DURATION_S / count:.1f}" from="{origin}" to="{destination}"/>'
        )
    path.write_text(f"<routes>{''.join(lines)}</routes>")


def measure(columns, rows):
    with tempfile.TemporaryDirectory() as scratch:
        config = write_plain_grid(Path(scratch), columns, rows, flow_vph=0, duration_s=DURATION_S)
        write_trips(routes := Path(scratch, "trips.xml"), columns, rows)
        start_s = cpu_s()
        scenario = load_scenario(config, [routes])
    engine = open_engine("fast", scenario)
    engine.reset(0, Episode(0))
    loading_s, start_s = cpu_s() - start_s, time.process_time()
    engine.finish()
    update_s, trips = (time.process_time() - start_s) / engine.vehicle_updates, engine.outcome(0).vehicles
    size_bytes = len(pickle.dumps((engine._model, engine._data)))
    return np.array([loading_s / len(scenario.lights) * 1e3, update_s * 1e9, size_bytes / trips])


def main():
    measure(4, 4)  # loads the kernels
    small, large = measure(10, 10), measure(40, 25)
    print(f"{'':22}{'100':>8}{'1,000':>8}{'ratio':>8}")
    for name, *figures in zip(
        ("loading, ms per light", "ns per update", "bytes per vehicle"), small, large, strict=True
    ):
        print(f"{name:22}{figures[0]:8.0f}{figures[1]:8.0f}{figures[1] / figures[0]:8.2f}")


if __name__ == "__main__":
    main()
