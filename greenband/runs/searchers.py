"""Ways to pick points from a search space, a round at a time.

Each is a function of its seed and of the costs that it is told, so a resumed study replays it exactly.
"""

import itertools
import math
import random
from collections.abc import Callable, Generator
from typing import Any

from greenband.runs.settings import Settings
from greenband.runs.space import Dimension

Point = dict[str, Any]
Rounds = Generator[list[Point], list[float], None]  # yields a round's points, and is sent their costs

_DEFAULT_SAMPLES = 10


def point_count(settings: Settings) -> int:
    samples = settings.samples or _DEFAULT_SAMPLES
    if not settings.space:
        return 1
    if settings.searcher != "random":
        return samples
    axes = settings.space.values()
    return math.prod(len(axis.grid) for axis in axes if axis.grid) * (1 if all(axis.grid for axis in axes) else samples)


def rounds(settings: Settings) -> Rounds:
    return _SEARCHERS[settings.searcher if settings.space else "random"](settings)


def _random(settings: Settings) -> Rounds:
    """Every point of the grid, with fresh draws from the other dimensions each time."""
    draw = random.Random(settings.seed).random
    grids = {name: axis.grid for name, axis in settings.space.items() if axis.grid}
    corners = itertools.islice(itertools.cycle(itertools.product(*grids.values())), point_count(settings))
    yield [
        {name: axis.at(draw()) for name, axis in settings.space.items()} | dict(zip(grids, corner, strict=True))
        for corner in corners
    ]


def _optuna(settings: Settings) -> Rounds:
    import optuna

    def suggest(trial: optuna.Trial, name: str, axis: Dimension) -> Any:
        if axis.options:
            return axis.options[trial.suggest_categorical(name, range(len(axis.options)))]
        if axis.randint:
            return trial.suggest_int(name, *axis.randint)
        return trial.suggest_float(name, *axis.examples, log=axis.loguniform is not None)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=settings.seed, n_startup_trials=settings.points_per_round)
    study = optuna.create_study(sampler=sampler)
    while True:
        trials = [study.ask() for _ in range(settings.points_per_round)]
        costs = yield [{name: suggest(trial, name, axis) for name, axis in settings.space.items()} for trial in trials]
        for trial, cost in zip(trials, costs, strict=True):
            study.tell(trial, cost)


_SEARCHERS: dict[str, Callable[[Settings], Rounds]] = {"random": _random, "optuna": _optuna}
