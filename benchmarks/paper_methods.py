"""Robinson-Mosher and Egner's three methods on their grid, as printed and in working form, judged in SUMO.

usage: python benchmarks/paper_methods.py [FOLDER FOR THE RUNS]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import greenband
from greenband.envs.signals.settings import SignalSettings
from greenband.evaluation.signals import score_programs
from greenband.platform.embedded import embedded_ray
from greenband.runs.settings import available_cpus
from greenband.scenarios.load import load_scenario

METHODS = ("balancing", "annealing", "local-mdp")


def noise() -> str:
    """How well one run of each of two plans measures their difference: the paper's way, and on common seeds."""
    scenario = load_scenario("grid")
    light = scenario.lights[4]
    first, *middle, second, yellow, red = light.program.phases
    greens = replace(first, duration_s=first.duration_s + 2), replace(second, duration_s=second.duration_s - 2)
    moved = {light.id: replace(light.program, phases=(greens[0], *middle, greens[1], yellow, red))}
    before, after = (
        np.array(
            [
                each.delay_s
                for each in score_programs(scenario, plan, SignalSettings(), range(64), "fast", available_cpus())
            ]
        )
        for plan in ({}, moved)
    )
    return (
        f"Moving 2 s of green at {light.id} changes delay by {np.mean(after - before):+.1f} s. One comparison has a "
        f"standard deviation of {np.std(after - np.roll(before, 1)):.1f} s on different seeds, and "
        f"{np.std(after - before):.1f} s on the same seed (fast engine)."
    )


def main(folder: Path) -> None:
    runs = {f"{name}{suffix}": (name, bool(suffix)) for name in METHODS for suffix in ("-as-printed", "")}
    with embedded_ray(available_cpus()):
        for label, (experiment, as_printed) in runs.items():
            if not (folder / label).exists():
                greenband.tune(experiment, out=folder / label, as_printed=as_printed, seeds=1)
    print(greenband.evaluate("grid", "plan", *(folder / label for label in runs), metrics=True))
    print(noise())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
