"""Train `signals` on each network, and print its delay in SUMO beside other controllers, and what the training cost."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import sumolib
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import greenband
from greenband.scenarios.load import load_scenario


def sumo_run_s(config: Path) -> float:
    """The unit of time: the CPU that plain SUMO takes for the scenario."""
    scenario = load_scenario(config)
    with tempfile.TemporaryDirectory() as folder:
        command = [sumolib.checkBinary("sumo"), "-c", scenario.files.write(Path(folder)), f"--end={scenario.end_s}"]
        before_s = sum(os.times()[2:4])
        subprocess.run(
            [*command, "--time-to-teleport=-1", "--tripinfo=t.xml"], cwd=folder, capture_output=True, check=True
        )
        return sum(os.times()[2:4]) - before_s


def learning_cpu_s(run: Path) -> float:
    folders = {file.parent for file in run.rglob("events.out.tfevents.*")}
    logs = [EventAccumulator(str(folder)).Reload() for folder in folders]
    tags = [(log, tag) for log in logs for tag in log.Tags()["scalars"] if tag.endswith("learning_cpu_s")]
    return max(event.value for log, tag in tags for event in log.Scalars(tag))


def measure(config: Path, run: Path, others: list[str], seeds: int, settings: dict[str, str]) -> str:
    """A run folder that is there already is only scored."""
    command, unit_s = "", median(sumo_run_s(config) for _ in range(3))
    if not run.exists():
        arguments = [f"{key}={value}" for key, value in {"scenario": config, **settings}.items()]
        started_s = time.perf_counter()
        subprocess.run([sys.executable, "-m", "greenband", "train", "signals", *arguments, "--out", run], check=True)
        command = f", whole command {time.perf_counter() - started_s:.0f} s of {max(400 * unit_s, 180):.0f} s"
    files = {"policy": run / "policy.safetensors", "initial": run / "initial.safetensors"}
    cells = []
    for name in ("policy", *others):
        rows = greenband.evaluate(config, files.get(name, name), seeds=seeds, **settings).rows
        gridlocks = sum(row["gridlock"] for row in rows)
        delays_s = [row["delay_s"] for row in rows]
        spread = f"{min(delays_s):.1f} to {max(delays_s):.1f}, {gridlocks} gridlocked"
        cells.append(f"{name} {median(delays_s):.1f} s ({spread})")
    cpu_s = learning_cpu_s(run)
    return f"{', '.join(cells)}; learning {cpu_s:.0f} CPU s = {cpu_s / unit_s:.0f} SUMO runs{command}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds signals/")
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--out", type=Path, default=Path("runs/signal-learning"))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--beside", nargs="*", default=["initial", "plan", "actuated", "greedy", "max-pressure"])
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY=VALUE", help="for training and evaluation alike")
    args = parser.parse_args()
    for network in args.networks:
        (found,) = (args.data / "signals" / network).resolve().glob("*.sumocfg")
        given = dict(pair.split("=") for pair in args.set)
        line = measure(found, args.out / "-".join([network, *given.values()]), args.beside, args.seeds, given)
        print(f"{' '.join([network, *args.set])}: {line}", flush=True)
