"""The shortest paths that could extend a route, and what each would bring."""

from typing import NamedTuple

import numpy as np

from greenband.envs.transit.survey import Survey
from greenband.jit import inlined, kernel
from greenband.sim.transit.problem import Problem

# What a path adds: stops, time, saving to passengers, pieces joined, time on roads that already have a bus.
# The last is of the whole route: how much longer it takes than the drive between its ends.
STOPS, TIME, SAVING, JOINS, REPEATED, DETOUR = range(6)


class Builder(NamedTuple):
    link: np.ndarray  # these three as in Site
    drive: np.ndarray
    outward: np.ndarray
    path: np.ndarray  # int32 [place] the route so far
    sums: np.ndarray  # float32 [end, stop, 6] scratch, of the path from that end to that stop; STOPS < 0 if barred
    along: np.ndarray  # float32 [place] scratch


@kernel
def describe_extensions(
    problem: Problem,
    builder: Builder,
    survey: Survey,
    length: int,
    weights: np.ndarray,
    out: np.ndarray,
    mask: np.ndarray,
) -> None:
    """Fill out[end * stops + target, feature] and mask[the same]. A route begins with a choice of its first stop.

    `weights` are the costs, for each route, of a unit of mean trip and of route time, and the number of routes.
    """
    count = len(builder.link)
    out[:] = 0
    mask[:] = 0
    if length == 0:
        for stop in range(count):
            mask[stop] = problem.terminal[stop]
            out[stop, 13] = 1
        return
    best_rate = best_saving = 1e-9
    for end in range(min(length, 2)):
        _sum_outwards(problem, builder, survey, length, end)
        for target in range(count):
            sums = builder.sums[end, target]
            if sums[STOPS] > 0 and problem.terminal[target]:
                mask[end * count + target] = True
                best_rate, best_saving = max(best_rate, sums[SAVING] / sums[STOPS]), max(best_saving, sums[SAVING])
    mean_link = builder.link.sum() / len(problem.neighbours)
    for action in range(2 * count):
        if mask[action]:
            sums, row = builder.sums[action // count, action % count], out[action]
            stops, time, saving = sums[STOPS], sums[TIME], sums[SAVING]
            row[0], row[1] = 3 * saving / stops / best_rate - 1.5, 3 * saving / best_saving - 1.5
            row[2] = np.tanh((weights[0] * saving - weights[1] * time) * weights[2] / 2) * 2
            row[3], row[4] = 2 * np.log(time / stops / mean_link + 0.05), np.log(stops)
            row[5], row[6], row[7] = 2 * sums[JOINS] / stops, min(sums[JOINS], 1), sums[REPEATED] / time
            row[8] = 2 * np.tanh(3 * sums[DETOUR])
            row[9], row[10] = (length + stops) / problem.max_stops, length + stops >= problem.min_stops
            row[11] = np.log1p(max(length + stops - problem.min_stops, 0))
            row[12] = np.tanh(weights[0] * saving / (weights[1] * time + 1e-9) / 2) * 2 - 1


@inlined
def _sum_outwards(problem: Problem, builder: Builder, survey: Survey, length: int, end: int) -> None:
    """Go through the tree of shortest paths from one end, nearest stops first, adding each to its parent's sums."""
    path, along, sums = builder.path, builder.along, builder.sums[end]
    root, far = (path[length - 1], path[0]) if end == 0 else (path[0], path[length - 1])
    along[0] = 0
    for place in range(1, length):
        along[place] = along[place - 1] + builder.link[path[place - 1], path[place]]
    whole, toward = along[length - 1], problem.toward[root]
    sums[:] = 0
    for place in range(length):
        sums[path[place], STOPS] = -1
        along[place] = whole - along[place] if end == 0 else along[place]
    sums[root, STOPS] = 0
    for stop in builder.outward[root, 1:]:
        parent, time = toward[stop], builder.drive[root, stop]
        if sums[stop, STOPS] < 0 or parent < 0 or not 0 <= sums[parent, STOPS] < problem.max_stops - length:
            sums[stop, STOPS] = -1
            continue
        share, trip, piece = problem.share[stop], survey.trip[stop], survey.piece[stop]
        saving, joins = 0.0, True
        for place in range(length):
            saving += share[path[place]] * max(trip[path[place]] - time - along[place], 0)
            joins &= survey.piece[path[place]] != piece
        passed = parent
        while passed != root:
            saving += share[passed] * max(trip[passed] - builder.drive[stop, passed], 0)
            joins &= survey.piece[passed] != piece
            passed = toward[passed]
        repeated = builder.link[parent, stop] * (survey.link_use[parent, stop] > 0)
        here, before = sums[stop], sums[parent]
        here[STOPS], here[TIME], here[SAVING] = before[STOPS] + 1, time, before[SAVING] + saving
        here[JOINS], here[REPEATED] = before[JOINS] + joins, before[REPEATED] + repeated
        here[DETOUR] = whole + time - builder.drive[far, stop]
