"""Whether the engines rank varied fixed plans alike: Spearman's correlation of their delays.

usage: python benchmarks/engine_ranking.py SCENARIO...

Each plan stretches the cycle by 0.6 to 1.4, each long green by a further random factor, and has random offsets.
"""

import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

PLANS, SEEDS = 30, {"sumo": 1, "fast": 5}


def varied_plan(scenario, random):
    stretch, plan = random.uniform(0.6, 1.4), {}
    for light in scenario.lights:
        phases = [
            replace(phase, duration_s=max(5, round(phase.duration_s * stretch * random.lognormal(sigma=0.25))))
            if phase.duration_s > 5 and "y" not in phase.state
            else phase
            for phase in light.program.phases
        ]
        plan[light.id] = replace(light.program, phases=tuple(phases), offset_s=int(random.integers(60)))
    return plan


def delay_s(engine, plan, seed):
    engine.reset(0, Episode(seed, programs=plan))
    engine.finish()
    return engine.outcome(0).delay_s


def main(*sources):
    for source in sources:
        scenario, random, delays_s = load_scenario(source), np.random.default_rng(0), {}
        plans = [varied_plan(scenario, random) for _ in range(PLANS)]
        for name, seeds in SEEDS.items():
            with closing(open_engine(name, scenario)) as engine:
                delays_s[name] = [np.median([delay_s(engine, plan, seed) for seed in range(seeds)]) for plan in plans]
        spread = f"{min(delays_s['sumo']):.0f} to {max(delays_s['sumo']):.0f} s in SUMO"
        print(f"{scenario.name}: {spearmanr(*delays_s.values()).statistic:.3f} ({spread})", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
