"""Controllers side by side, on the same seeds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from greenband.evaluation.statistics import bootstrap_interval, interquartile_mean


@dataclass(frozen=True)
class Standing:
    """One line of a comparison."""

    controller: str
    runs: int
    figures: dict[str, float]  # interquartile means; for a yes-or-no figure, the number of runs with yes
    worst: float
    difference: float | None  # mean, seed for seed, from the baseline; None for the baseline itself
    interval: tuple[float, float] | None  # 95%, of that difference


def compare(
    rows: Iterable[Mapping[str, Any]], metric: str, pools: Mapping[str, Sequence[str]] | None = None
) -> list[Standing]:
    """Sum up each controller, in order of appearance; the first is the baseline.

    A pool is a further line, for controllers that are repeats of one method.
    """
    by_seed: dict[str, dict[int, Mapping[str, Any]]] = defaultdict(dict)
    for row in rows:
        by_seed[row["controller"]][row["seed"]] = row
    baseline = next(iter(by_seed))
    seeds = sorted(by_seed[baseline])
    reference = np.array([by_seed[baseline][seed][metric] for seed in seeds], float)
    standings = []
    for name, members in {**{name: [name] for name in by_seed}, **(pools or {})}.items():
        runs = [by_seed[member][seed] for member in members for seed in seeds]
        values = np.array([run[metric] for run in runs], float).reshape(len(members), len(seeds))
        paired = name != baseline
        difference = float((values - reference).mean()) if paired else None
        interval = bootstrap_interval(values - reference) if paired else None
        standings.append(Standing(name, len(runs), _summarise(runs), float(values.max()), difference, interval))
    return standings


def _summarise(runs: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    figures: dict[str, float] = {}
    for name in runs[0]:
        values = [run.get(name) for run in runs]
        if all(isinstance(value, bool) for value in values):
            figures[name] = values.count(True)
        elif name != "seed" and all(isinstance(value, int | float) for value in values):
            figures[name] = interquartile_mean(np.array(values))
    return figures
