"""Holliday and Dudek's study: LC-100, EA, NEA, NEA's random control and our annealer, at equal effort.

Usage: python benchmarks/transit_study.py DATA OUT [--policy RUN] [--full] [--cpus N]

It trains a policy unless given one. Running it again with the same OUT goes on where it stopped.
--full is the paper's size: its network, 40,000 evaluations, eleven alphas and ten seeds.
"""

import argparse
import contextlib
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import greenband
from greenband.api.result import Result
from greenband.platform.embedded import embedded_ray

CITIES = {
    "mumford1": {"routes": 15, "min_stops": 10, "max_stops": 30},
    "mumford3": {"routes": 60, "min_stops": 12, "max_stops": 25},
}


def finished(verb: Callable[..., Result], experiment: str, out: Path, **settings: object) -> Result:
    with contextlib.redirect_stdout(sys.stderr):
        return greenband.resume(out) if out.exists() else verb(experiment, out=out, **settings)


def print_table(title: str, result: Result) -> None:
    cells = defaultdict(list)
    for trial in result.trials:
        if trial.status == "finished":
            figures = json.loads((trial.folder(result.folder) / "search.json").read_bytes())
            cells[trial.point["method"], trial.point["alpha"]].append(figures)
    methods, alphas = (list(dict.fromkeys(axis)) for axis in zip(*cells, strict=True))
    print(f"\n{title}: cost (mean trip, route time)\n")
    print("| method |", " | ".join(f"alpha={alpha}" for alpha in alphas), "|\n|" + " --- |" * (len(alphas) + 1))
    for method in methods:
        print(f"| {method} |", " | ".join(cell(cells[method, alpha]) for alpha in alphas), "|", flush=True)


def cell(runs: list[dict[str, float]]) -> str:
    means = (fmean(run[name] for run in runs) for name in ("cost", "mean_trip_min", "route_time_min"))
    return "{:.4f} ({:.2f}, {:.0f})".format(*means) if runs else "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--cpus", type=int, default=2)
    given = parser.parse_args()
    evaluations = 40_000 if given.full else 4000
    efforts = {
        f"{evaluations}-evaluations": {"evaluations": evaluations},
        "60-s": {"evaluations": None, "budget_s": 60},
    }
    size = {"space.alpha": [step / 10 for step in range(11)], "repeats": 10} if given.full else {}
    network = {"layers": 5, "width": 64, "steps": 4_000_000, "lr": 2e-3} if given.full else {}
    with embedded_ray(cpus=given.cpus):
        policy = given.policy or finished(greenband.train, "transit", given.out / "policy", **network).folder
        for effort, budget in efforts.items():
            for city, limits in CITIES.items():
                settings = {"scenario": given.data / "transit" / city, "policy": policy, **limits, **budget, **size}
                result = finished(greenband.tune, "transit-study", given.out / f"{city}-{effort}", **settings)
                print_table(f"{city}, {effort}", result)


if __name__ == "__main__":
    main()
