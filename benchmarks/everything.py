"""Wall time, CPU time and peak memory of every verb, Python entry point, view and engine, at three sizes.

usage: python benchmarks/everything.py [WORD...] [--sizes small usual tenfold]

Words choose the rows whose names hold one; `train` and `tune` make the runs that later rows read. Each cell is a fresh
process with its children, so it counts start-up. It gives wall seconds / CPU seconds / MB.
The inputs are generated, and the work asked for grows with them.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from engine_scaling import DURATION_S, write_trips

from greenband.scenarios.street_grid import write_plain_grid

SIZES = {"small": (3, 2), "usual": (5, 4), "tenfold": (20, 10)}  # columns and rows of lights
ONCE = "seeds=1 validation_seeds=1 cpus=1"
VERBS = {
    "--help": "--help",
    "list": "list",
    "evaluate signals": "evaluate city.sumocfg plan greedy seeds=1",
    "evaluate eco": "evaluate approaches.csv idm glosa window_s=120",
    "train signals": f"train signals scenario=city.sumocfg steps={{lights}}0000 validations=1 {ONCE} --out signals",
    "train eco": f"train eco scenario=approaches.csv steps={{lights}}0000 window_s=120 validations=1 {ONCE} --out eco",
    "tune timing-plan": f"tune timing-plan scenario=city.sumocfg simulations=32 {ONCE} --out plan",
    "tune transit": "tune transit scenario=city-{stops} evaluations=2000 cpus=1 --out buses",
    "evaluate transit": "evaluate city-{stops} buses",
    "resume": "resume signals",
    "report": "report signals plan",
    "export csv": "export plan --to csv",
    "export onnx": "export signals --to onnx",
    "export geojson": "export buses --to geojson",
}
RANDOM_EPISODE = """
env.reset(seed=0)
while env.agents:
    env.step(dict.fromkeys(env.agents, env.action_space(env.agents[0]).sample()))
"""
ENGINE = """
from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine
engine = open_engine(NAME, load_scenario("city.sumocfg"))
engine.reset(0, Episode(0)), engine.finish(), engine.outcome(0), engine.close()
"""
PROGRAMS = {
    "import RLlib, for scale": "import ray.rllib",
    "serve": """
import greenband, requests
with greenband.serve("signals", port=0) as server:
    requests.post(server.url + "/signals", json=dict(time_s=0)).raise_for_status()
""",
    "load and step": """
import greenband
policy = greenband.load("signals")
for second in range(300):
    policy.step(time_s=second, vehicles=dict(lane=[], position_m=[], speed_mps=[], standing_s=[]))
""",
    "PettingZoo view, signals": "from greenband.envs.signals.views import parallel_env\n"
    f"env = parallel_env('city.sumocfg', decision_s=5){RANDOM_EPISODE}",
    "PettingZoo view, eco": "from greenband.envs.eco.views import Approach, parallel_env\n"
    f"env = parallel_env(Approach(300, 2, 0, 14, 600, 30, 30), adoption=0.5, window_s={{stops}} * 6){RANDOM_EPISODE}",
    "Gymnasium view, signals": """
from greenband.envs.signals.views import gym_env
env = gym_env("city.sumocfg", decision_s=5)
env.reset(seed=0)
while not env.step(env.action_space.sample())[3]:
    pass
""",
    "Gymnasium view, transit": """
from greenband.envs.transit.env import ConstructionView
from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.task import Task
env = ConstructionView(Task(load_city("city-{stops}"), routes={stops} // 5, min_stops=2, max_stops=14, alpha=0.5))
observation, done = env.reset(seed=0)[0], False
while not done:
    observation, _, done, *_ = env.step(env.action_space.sample(observation["action_mask"]))
""",
    "engine fast": ENGINE.replace("NAME", "'fast'"),
    "engine sumo": ENGINE.replace("NAME", "'sumo'"),
}
COLD = "engine fast, compiling"


def write_inputs(folder: Path, columns: int, rows: int) -> dict[str, int]:
    """For each light there are 25 trips, a signalised approach in the table, and two and a half bus stops."""
    config = write_plain_grid(folder, columns, rows, flow_vph=0, duration_s=DURATION_S)
    write_trips(config.with_suffix(".rou.xml"), columns, rows)
    config.rename(folder / "city.sumocfg")
    draws = np.random.default_rng(1).uniform((1, 100, 9, 0.3, 100), (4, 500, 20, 0.6, 500), (columns * rows, 5))
    header, formats = "lanes,length_m,limit_mps,green_share,inflow_vph", ["%d", *["%.2f"] * 4]
    np.savetxt(folder / "approaches.csv", draws, formats, ",", header=header, comments="")
    return {"lights": columns * rows, "stops": columns * rows * 5 // 2}


def measure(arguments: list[str], folder: Path, environment: dict[str, str]) -> str:
    """Memory is the largest sum over the processes, with shared pages counted once where the system can tell."""
    used_s: dict[int, float] = {}
    peak_bytes, before_s, started_s = 0, sum(os.times()[2:4]), time.perf_counter()
    with (folder / "log").open("w") as log:
        process = psutil.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            held_bytes = 0
            with contextlib.suppress(psutil.Error):
                for member in (process, *process.children(recursive=True)):
                    memory, used_s[member.pid] = member.memory_full_info(), sum(member.cpu_times()[:2])
                    held_bytes += getattr(memory, "pss", memory.rss)
            peak_bytes = max(peak_bytes, held_bytes)
            with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(min((time.perf_counter() - started_s) / 10, 1.5))
    if process.returncode:
        return f"failed: {(folder / 'log').read_text().splitlines()[-1]}"
    wall_s, cpu_s = time.perf_counter() - started_s, max(sum(used_s.values()), sum(os.times()[2:4]) - before_s)
    return f"{wall_s:.3g} / {cpu_s:.3g} / {peak_bytes / 2**20:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=SIZES)
    args = parser.parse_args()
    rows = {name: ["-m", "greenband", *line.split()] for name, line in VERBS.items()}
    rows |= {name: ["-c", code] for name, code in (PROGRAMS | {COLD: PROGRAMS["engine fast"]}).items()}
    print("| | " + " | ".join(args.sizes) + " |", "| --- " * (len(args.sizes) + 1) + "|", sep="\n")
    with tempfile.TemporaryDirectory() as scratch:
        counts = {size: write_inputs(Path(scratch, size), *SIZES[size]) for size in args.sizes}
        for name, arguments in rows.items():
            if any(word in name for word in args.words):
                # One empty cache for all sizes: the first compiles, and the others show that they need not.
                environment = os.environ | ({"NUMBA_CACHE_DIR": f"{scratch}/cache"} if name == COLD else {})
                cells = [
                    measure([each.format(**counts[size]) for each in arguments], Path(scratch, size), environment)
                    for size in args.sizes
                ]
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
