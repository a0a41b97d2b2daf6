"""Ways to pick points from a search space, a round at a time.

Each is a function of its seed and of the costs that it is told, so a resumed study replays it exactly. Each
imports its library when it is chosen, since these take longer to load than most commands take to run.
"""

import itertools
import math
import random
from collections.abc import Callable, Generator
from typing import Any

from greenband.runs.settings import Settings
from greenband.runs.space import Dimension
from greenband.search.box import Box, Search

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


def _annealing(settings: Settings) -> Rounds:
    from greenband.search.annealing import Annealing

    moves = settings.points_per_round
    cooling_rounds = math.ceil(point_count(settings) / moves) + 1
    return _in_unit_box(settings, Annealing(_box(settings), moves + 1, settings.seed, cooling_rounds))


def _evolution(settings: Settings) -> Rounds:
    from greenband.search.evolution import Evolution

    rounds = math.ceil(point_count(settings) / settings.points_per_round)
    return _in_unit_box(settings, Evolution(_box(settings), settings.points_per_round, settings.seed, rounds))


def _box(settings: Settings) -> Box:
    return Box.around([0.5] * len(settings.space))


def _in_unit_box(settings: Settings, search: Search) -> Rounds:
    """Every point runs on the same seeds, so one that is asked for again keeps the cost that it had."""
    known: dict[str, float] = {}
    while True:
        asked = [dict(zip(settings.space, row, strict=True)) for row in search.ask().tolist()]
        points = [{name: settings.space[name].at(fraction) for name, fraction in row.items()} for row in asked]
        fresh = {repr(point): point for point in points if repr(point) not in known} or {repr(points[0]): points[0]}
        costs = yield list(fresh.values())
        known.update(zip(fresh, costs, strict=True))
        search.tell([known[repr(point)] for point in points])


_SEARCHERS: dict[str, Callable[[Settings], Rounds]] = {
    "random": _random,
    "optuna": _optuna,
    "annealing": _annealing,
    "evolution": _evolution,
}
