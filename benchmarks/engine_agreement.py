"""Median delay, throughput and speed in both engines, for each network and controller.

usage: python benchmarks/engine_agreement.py DATA [--policy FILE] [--seeds N] [--keep DIR] [--only NAME...]

One trained policy runs on every network. `--keep` stores SUMO's runs, which take most of the time, for the next call.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from greenband.envs.signals.settings import SignalSettings
from greenband.evaluation.signals import score
from greenband.scenarios.load import load_scenario


def measure(scenario, controller, seeds, engine, timing):
    start_s = time.perf_counter()
    runs = score(scenario, [controller], range(seeds), SignalSettings(timing=timing), engine)
    outcomes = [outcome for _, _, outcome in runs]
    return {
        "delay_s": [outcome.delay_s for outcome in outcomes],
        "throughput": np.median([list(outcome.throughput.values()) for outcome in outcomes], axis=0).tolist(),
        "gridlocks": sum(outcome.gridlock for outcome in outcomes),
        "wall_s": time.perf_counter() - start_s,
    }


def kept(path, run):
    if path is None:
        return run()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(run()))
    return json.loads(path.read_text())


def compare(sumo, fast):
    """The table's cells, and whether the delays meet the loose bound and the tight one."""
    low_s, sumo_s, high_s = np.percentile(sumo["delay_s"], [25, 50, 75])
    fast_s = np.median(fast["delay_s"])
    gap_s, inside = abs(fast_s - sumo_s), low_s <= fast_s <= high_s
    loose, tight = inside or gap_s <= max(0.15 * sumo_s, 2), inside or gap_s <= max(0.05 * sumo_s, 0.5)
    throughput_gap = np.max(
        np.abs(np.subtract(fast["throughput"], sumo["throughput"])) / np.maximum(sumo["throughput"], 1)
    )
    cells = [f"{sumo_s:.1f} ({low_s:.1f}-{high_s:.1f})", f"{fast_s:.1f}", f"{fast_s / sumo_s - 1:+.1%}"]
    cells += [f"{throughput_gap:.1%}", f"{sumo['gridlocks']} / {fast['gridlocks']}"]
    return [*cells, f"{sumo['wall_s'] / fast['wall_s']:.0f}"], loose, tight


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--policy")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", nargs="+", help="networks")
    parser.add_argument("--controllers", nargs="+", default=["plan", "greedy", "max-pressure"])
    parser.add_argument("--timing", default="safe")
    arguments = parser.parse_args()
    headings = ["SUMO, s (middle half)", "fast, s", "gap", "worst junction's throughput gap", "gridlocks", "speed-up"]
    table, verdicts = Table("network", "controller", *headings, box=None), []
    for config in sorted(arguments.data.glob("signals/*/*.sumocfg")):
        if arguments.only and config.parent.name not in arguments.only:
            continue
        scenario = load_scenario(config)
        controllers = {name: name for name in arguments.controllers}
        if arguments.policy:
            controllers["policy"] = arguments.policy
        measure(scenario, "plan", 1, "fast", arguments.timing)  # compiles the model
        for label, controller in controllers.items():
            run = (scenario, controller, arguments.seeds)
            file = (
                arguments.keep and arguments.keep / f"{scenario.name}-{label}-{arguments.timing}-{arguments.seeds}.json"
            )
            sumo = kept(file, lambda run=run: measure(*run, "sumo", arguments.timing))
            cells, *verdict = compare(sumo, measure(*run, "fast", arguments.timing))
            table.add_row(scenario.name, label, *cells)
            verdicts.append(verdict)
    Console(width=140).print(table)
    loose, tight = np.sum(verdicts, axis=0)
    print(
        f"Of {len(verdicts)} cases, {loose} are within 15% or 2 s and {tight} within 5% or 0.5 s, or the middle half."
    )


if __name__ == "__main__":
    main()
