"""The annealer's random changes to a network."""

import numpy as np

from greenband.jit import inlined, kernel
from greenband.search.transit.paths import (
    below,
    copy_either_way,
    drive,
    few,
    fit,
    follow,
    place_of,
    random_neighbour,
    reverse,
    wander,
)
from greenband.sim.transit.layout import Change, Layout
from greenband.sim.transit.problem import Problem

MOVE_COUNT = 10
GROW, TRIM, SLIDE, REROUTE, TURN_BACK, REDIRECT, CLONE, COPY_TAIL, SWAP_TAILS, SWAP_MIDDLES = range(MOVE_COUNT)
_MOST_TRIMMED = 2  # a swap that overshoots the limit by more is slow to score, and hardly ever taken


@kernel
def propose(problem: Problem, layout: Layout, move: int, change: Change) -> bool:
    """Fill in a change of this kind to a random route. Return whether it is a real one, within the limits."""
    route = problem.kept + below(len(layout.lengths) - problem.kept)
    path, spare = change.paths[0], change.paths[1]
    length = before = copy_either_way(layout.stops[route], layout.lengths[route], path)
    change.routes[0], change.routes[1] = route, -1
    if move == GROW:
        length = wander(problem, path, length, few())
        reverse(path, 0, length - 1)
        length = min(length, problem.max_stops)
    elif move in (TRIM, SLIDE):
        length = max(length - few(), 1)
    elif move == REROUTE:
        length = _reroute(problem, path, length, spare)
    elif move == TURN_BACK:
        length = _turn_back(problem, path, length, spare)
    elif move == REDIRECT:
        length = drive(problem.toward, path, 1 + below(length), below(len(problem.terminal)))
    elif move == CLONE:
        other = below(len(layout.lengths))
        length = copy_either_way(layout.stops[other], layout.lengths[other], path)
    else:
        length = _cross(problem, layout, move, change, length)
    if length:
        same_length = move == SLIDE or (move > SLIDE and below(2))
        length = change.lengths[0] = fit(problem, path, length, before if same_length else length)
    return length > 0 and not _is_same(layout.stops[route], before, path, length)


@inlined
def _reroute(problem: Problem, path: np.ndarray, length: int, spare: np.ndarray) -> int:
    """Replace a short stretch by a step or two aside and the shortest way back."""
    leave = below(length - 1)
    rejoin = min(leave + few(), length - 1)
    for place in range(rejoin, length):
        spare[place] = path[place]
    detour = wander(problem, path, leave + 1, few() - below(2))
    if problem.link_ticks[path[detour - 1], spare[rejoin]]:
        return follow(path, detour, spare, rejoin, length)
    return follow(path, drive(problem.toward, path, detour, spare[rejoin]), spare, rejoin + 1, length)


@inlined
def _turn_back(problem: Problem, path: np.ndarray, length: int, spare: np.ndarray) -> int:
    """Visit a stretch in the opposite order, where a road leads to its far end."""
    leave = below(length - 1)
    far = place_of(path, length, random_neighbour(problem, path[leave]))
    if far <= leave + 1:
        return 0
    reverse(path, leave + 1, far)
    return length if far + 1 < length and problem.link_ticks[path[far], path[far + 1]] else far + 1


@inlined
def _cross(problem: Problem, layout: Layout, move: int, change: Change, length: int) -> int:
    """Continue along another route from a shared stop. In a swap, that route continues along this one."""
    path, second, mine, theirs = change.paths[0], change.paths[1], change.paths[2], change.paths[3]
    cut = below(length)
    other = _route_through(layout, path[cut], change.routes[0])
    if other < (0 if move == COPY_TAIL else problem.kept):
        return 0
    other_length = copy_either_way(layout.stops[other], layout.lengths[other], theirs)
    other_cut = place_of(theirs, other_length, path[cut])
    end, other_end = length, other_length
    if move == SWAP_MIDDLES:
        end = min(cut + 2 + few(), length)
        while end < length and place_of(theirs, other_length, path[end - 1]) <= other_cut:
            end += 1
        other_end = place_of(theirs, other_length, path[end - 1]) + 1
        if other_end <= other_cut + 1:
            return 0
    for place in range(len(mine)):
        mine[place], second[place] = path[place], theirs[place]
    if move != COPY_TAIL:
        crossed = follow(second, follow(second, other_cut + 1, mine, cut + 1, end), theirs, other_end, other_length)
        if max(crossed, length + other_length - crossed) > problem.max_stops + _MOST_TRIMMED:
            return 0
        change.routes[1] = other
        change.lengths[1] = fit(problem, second, crossed, other_length if below(2) else crossed)
        if change.lengths[1] == 0:
            return 0
    return follow(path, follow(path, cut + 1, theirs, other_cut + 1, other_end), mine, end, length)


@inlined
def _route_through(layout: Layout, stop: int, besides: int) -> int:
    for _ in range(len(layout.lengths)):
        route = below(len(layout.lengths))
        if route != besides and place_of(layout.stops[route], layout.lengths[route], stop) >= 0:
            return route
    return -1


@inlined
def _is_same(route: np.ndarray, length: int, path: np.ndarray, path_length: int) -> bool:
    forward = backward = length == path_length
    for place in range(length):
        forward &= route[place] == path[place]
        backward &= route[place] == path[length - 1 - place]
    return forward or backward
