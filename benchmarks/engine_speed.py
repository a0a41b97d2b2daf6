"""How many times as fast as SUMO the fast engine runs each network under its own plan.

usage: python benchmarks/engine_speed.py DATA [NETWORK...]

One SUMO run is the CPU time of the `sumo` program on the scenario; "net" leaves out its start-up and loading. A run of
the fast engine is a reset, the whole episode and its outcome. The last column is wall time, for a quiet machine.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean, median

import psutil

from greenband.scenarios.load import load_scenario
from greenband.scenarios.tools import run_tool
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

WORLDS = 16


def sumo_cpu_s(scenario, end_s):
    counted = (
        "--tripinfo-output=trips.xml",
        "--tripinfo-output.write-unfinished",
        "--tripinfo-output.write-undeparted",
    )
    with tempfile.TemporaryDirectory() as scratch:
        config, before = scenario.files.write(Path(scratch)), psutil.Process().cpu_times()
        options = ("--end", end_s, "--seed=0", "--time-to-teleport=-1", "--no-step-log", "--no-warnings")
        run_tool("sumo", "-c", config, *options, *counted, folder=Path(scratch))
        after = psutil.Process().cpu_times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def fast_times_s(scenario, cpus):
    """CPU and wall time of one run in a batch, and its vehicle updates."""
    times_s = []
    with closing(open_engine("fast", scenario, WORLDS, cpus=cpus)) as engine:
        for _ in range(3):
            cpu_s, wall_s = time.process_time(), time.perf_counter()
            for world in range(WORLDS):
                engine.reset(world, Episode(world))
            engine.finish()
            for world in range(WORLDS):
                engine.outcome(world)
            times_s.append((time.process_time() - cpu_s, time.perf_counter() - wall_s))
        return *(median(each) / WORLDS for each in zip(*times_s, strict=True)), engine.vehicle_updates / WORLDS


def main(data, *only):
    print(f"{'network':14}{'SUMO, s':>9}{'fast, ms':>10}{'ns/update':>11}{'ratio':>7}{'net':>6}{'two cores':>11}")
    ratios = []
    for config in sorted(Path(data).glob("signals/*/*.sumocfg")):
        if only and config.parent.name not in only:
            continue
        scenario = load_scenario(config)
        sumo_s, loading_s = sumo_cpu_s(scenario, scenario.end_s), sumo_cpu_s(scenario, scenario.begin_s + 1)
        cpu_s, wall_s, updates = fast_times_s(scenario, 1)
        ratios.append((sumo_s / cpu_s, (sumo_s - loading_s) / cpu_s, wall_s / fast_times_s(scenario, 2)[1]))
        times = f"{sumo_s:9.2f}{cpu_s * 1e3:10.1f}{cpu_s / updates * 1e9:11.0f}"
        print(f"{scenario.name:14}{times}{ratios[-1][0]:7.0f}{ratios[-1][1]:6.0f}{ratios[-1][2]:11.2f}", flush=True)
    print("{:44}{:7.0f}{:6.0f}{:11.2f}".format("geometric mean", *map(geometric_mean, zip(*ratios, strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
