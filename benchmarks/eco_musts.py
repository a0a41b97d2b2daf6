"""Trained eco-driving policies on the held-out contexts: savings, the engines' agreement, and safety.

usage: python benchmarks/eco_musts.py RUN...

Each RUN comes from `greenband train eco seed=N` or `greenband tune eco-study`, whose SUMO results are read again here.
After the first, the folder of an `evaluate eco-600` of one policy will do.
"""

import sys
from pathlib import Path

import numpy as np

import greenband
from greenband.envs.eco.settings import EcoSettings
from greenband.evaluation.eco import score_cases
from greenband.jobs.eco import EcoJob, ResidualSettings
from greenband.reports.eco import savings_text
from greenband.runs.folder import RunFolder

RANDOM_IN_SUMO = 12  # contexts; random driving jams them, which takes SUMO long


class RandomDriver:
    def __init__(self):
        self._random = np.random.default_rng(0)

    def act(self, states):
        return self._random.uniform(-4, 4, len(states))


def agreement(run, in_sumo):
    for fast, sumo in zip(greenband.evaluate("eco-600", "idm", run, engine="fast").rows, in_sumo, strict=True):
        gaps = np.abs(np.divide(fast["scenarios"]["co2_g"], sumo["scenarios"]["co2_g"]) - 1)
        print(
            f"{sumo['controller']}: {sumo['co2_g']:.2f} g in SUMO, {fast['co2_g'] / sumo['co2_g'] - 1:+.2%} in the fast"
            f" engine; {(gaps <= 0.03).mean():.0%} of the scenarios within 3%, the worst {gaps.max():.1%}"
        )


def random_actions():
    job = EcoJob(ResidualSettings())
    for engine, count in (("fast", None), ("sumo", RANDOM_IN_SUMO)):
        totals = score_cases(job.cases(job.contexts.judged[:count]), RandomDriver(), EcoSettings(), 0, engine)
        counts = ", ".join(f"{totals[name].sum():.0f} {name}" for name in ("vehicles", "collisions", "red_runs"))
        print(f"Random actions in {engine}: {counts}")


def main(runs):
    tables = [[row for row in RunFolder(run).rows() if row["seed"] == 0] for run in runs]
    baselines = tables[0][:2]
    trained = [table[-1] | {"controller": run.name} for run, table in zip(runs, tables, strict=True)]
    print(savings_text([*baselines, *trained]))
    pooled = [*(baselines * len(runs)), *(row | {"controller": "all runs"} for row in trained)]
    print(savings_text(pooled))
    for row in (*baselines, *trained):
        shown = ("controller", "collisions", "red_runs", "short_headway_share", "exit_speed_share")
        print({name: row[name] for name in shown})
    agreement(runs[0], [baselines[0], trained[0]])
    random_actions()


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
