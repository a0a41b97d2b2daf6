"""The two mutators of the evolutionary algorithm."""

import numpy as np

from greenband.jit import kernel
from greenband.search.transit.paths import below, copy_either_way, drive, wander
from greenband.sim.transit.draft import Draft, attempt
from greenband.sim.transit.layout import Change
from greenband.sim.transit.problem import Problem

_CHANCE_OF_SHORTENING = 0.2


@kernel
def mutate(problem: Problem, draft: Draft, change: Change, count: int, replacing: bool) -> None:
    """Add or delete a stop at an end; if `replacing`, every other mutation is instead a new drive from an end."""
    layout, path = draft.layout, change.paths[0]
    for index in range(count):
        route = problem.kept + below(len(layout.lengths) - problem.kept)
        length = copy_either_way(layout.stops[route], layout.lengths[route], path)
        if replacing and index % 2:
            length = drive(problem.toward, path, 1, below(len(problem.terminal)))
        elif length == problem.max_stops or (length > problem.min_stops and np.random.random() < _CHANCE_OF_SHORTENING):
            length -= 1
        else:
            length = wander(problem, path, length, 1)
        offer(problem, draft, change, route, length)


@kernel
def offer(problem: Problem, draft: Draft, change: Change, route: int, length: int) -> None:
    """Put the change's first path in a route's place, if it keeps to the limits and costs no more."""
    path = change.paths[0]
    if (
        problem.min_stops <= length <= problem.max_stops
        and problem.terminal[path[0]]
        and problem.terminal[path[length - 1]]
    ):
        change.routes[0], change.routes[1], change.lengths[0] = route, -1, length
        attempt(problem, draft, change, 0.0)
