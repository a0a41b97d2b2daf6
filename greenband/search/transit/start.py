"""A first feasible network: the planner's lines, then drives between busy stops, mended until they join up."""

import numpy as np

from greenband.errors import UserError
from greenband.jit import kernel
from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.task import Task
from greenband.search.transit.moves import MOVE_COUNT, propose
from greenband.search.transit.paths import below, drive, fit, follow, seed_kernels
from greenband.sim.transit.layout import Change, Layout, count_gaps, exchange, new_change, new_layout
from greenband.sim.transit.problem import Problem
from greenband.sim.transit.score import pack_routes, unpack_routes

_TRIES_PER_ROUTE = 20_000
_MENDING_MOVES = 1_000_000
_CHANCE_OF_NEW_GAP = 2e-3


def feasible_network(
    task: Task, problem: Problem, routes: Routes, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The kept lines and these routes, changed as little as the limits allow and filled up; packed."""
    seed_kernels(int(rng.integers(2**31)))
    change = new_change(problem)
    busy = np.cumsum(problem.share, dtype=float)
    chosen = list(task.keep)
    for index in range(task.routes - len(task.keep)):
        wanted = np.array(routes[index] if index < len(routes) else [], np.int32)
        length = _legal_route(problem, wanted, busy, change.paths[0])
        if length == 0 and not chosen:
            ends = "" if problem.terminal.all() else " between two terminals"
            raise UserError(f"found no path of {task.min_stops} to {task.max_stops} stops{ends} in {task.city.name}")
        chosen.append(change.paths[0, :length].tolist() or chosen[-1])
    layout = new_layout(problem, *pack_routes(chosen, task.routes, problem.max_stops))
    if _mend(problem, layout, change, _MENDING_MOVES):
        raise UserError(_why_not(task, unpack_routes(layout.stops, layout.lengths)))
    return layout.stops, layout.lengths


def _why_not(task: Task, routes: Routes) -> str:
    unserved = np.setdiff1d(np.arange(task.city.stop_count), np.concatenate(routes))
    fault = f"misses {task.city.name_stops(unserved)}" if len(unserved) else "falls into separate pieces"
    advice = "allow more or longer routes"
    return f"found no network of {task.in_words} that joins {task.city.name}: the closest {fault}; {advice}"


@kernel
def _legal_route(problem: Problem, wanted: np.ndarray, busy: np.ndarray, path: np.ndarray) -> int:
    """Fit the wanted route to the limits, or failing that the shortest drive of a random passenger."""
    stop_count = len(problem.terminal)
    for tried in range(_TRIES_PER_ROUTE):
        if len(wanted) and tried < 100:
            length = follow(path, 0, wanted, 0, len(wanted))
        else:
            passenger = np.searchsorted(busy, np.random.random() * busy[-1]) if tried < 200 else below(len(busy))
            path[0] = passenger // stop_count
            length = drive(problem.toward, path, 1, passenger % stop_count)
        length = fit(problem, path, length, length)
        if length:
            return length
    return 0


@kernel
def _mend(problem: Problem, layout: Layout, change: Change, moves: int) -> int:
    """Make random changes that seldom open a gap, until there is none. Return how many are left."""
    gaps = count_gaps(problem, layout)
    for tried in range(moves):
        if gaps == 0:
            break
        if propose(problem, layout, below(MOVE_COUNT), change):
            exchange(layout, change)
            after = count_gaps(problem, layout)
            # Aimless changes spoil good routes, so they are taken only once helpful ones have become rare.
            stuck = tried > 20 * len(problem.terminal)
            if after < gaps or (stuck and np.random.random() < _CHANCE_OF_NEW_GAP ** (after - gaps)):
                gaps = after
            else:
                exchange(layout, change)
    return gaps
