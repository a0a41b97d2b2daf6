"""The annealer's inner loop."""

import numpy as np

from greenband.jit import kernel
from greenband.search.transit.moves import propose
from greenband.sim.transit.draft import REFUSED, Draft, attempt
from greenband.sim.transit.layout import Change
from greenband.sim.transit.problem import Problem

TRIED, EVALUATED, CLIMBED, TRAVELLED = range(4)


@kernel
def walk(
    problem: Problem,
    draft: Draft,
    change: Change,
    moves: np.ndarray,
    temperature: float,
    best: tuple[np.ndarray, np.ndarray, np.ndarray],
    tally: np.ndarray,
) -> None:
    """Try these moves under the Metropolis rule, and keep the best (stops, lengths, cost) met.

    tally[move] counts proposals, evaluations and accepted rises, and sums the size of accepted changes in cost.
    """
    best_stops, best_lengths, best_cost = best
    for move in moves:
        tally[move, TRIED] += 1
        if not propose(problem, draft.layout, move, change):
            continue
        tally[move, EVALUATED] += 1
        rise = attempt(problem, draft, change, -temperature * np.log(1 - np.random.random()))
        if rise == REFUSED:
            continue
        tally[move, CLIMBED] += rise > 1e-12
        tally[move, TRAVELLED] += abs(rise)
        if draft.cost[0] < best_cost[0] - 1e-12:
            best_cost[0] = draft.cost[0]
            for route in range(len(best_lengths)):
                best_lengths[route] = draft.layout.lengths[route]
                for place in range(best_stops.shape[1]):
                    best_stops[route, place] = draft.layout.stops[route, place]
