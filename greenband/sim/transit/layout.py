"""Where a network's routes run, and whether they hold the city together."""

from typing import NamedTuple

import numpy as np

from greenband.jit import inlined, kernel
from greenband.sim.transit.problem import Problem


class Layout(NamedTuple):
    stops: np.ndarray  # int32 [route, place]
    lengths: np.ndarray  # int32 [route]
    link_use: np.ndarray  # int32 [stop, stop] how many routes drive this link
    parent: np.ndarray  # int32 [stop] scratch for `count_gaps`


class Change(NamedTuple):
    """New paths for one or two routes."""

    routes: np.ndarray  # int32 [2] which ones; the second is -1 if only one changes
    paths: np.ndarray  # int32 [4, place] with room for two routes end to end; the last two rows are scratch
    lengths: np.ndarray  # int32 [2]


def new_layout(problem: Problem, stops: np.ndarray, lengths: np.ndarray) -> Layout:
    link_use = np.zeros_like(problem.link_ticks)
    driven = np.arange(1, stops.shape[1]) < lengths[:, None]
    np.add.at(link_use, (stops[:, :-1][driven], stops[:, 1:][driven]), 1)
    return Layout(stops, lengths, link_use + link_use.T, np.zeros(len(link_use), np.int32))


def new_change(problem: Problem) -> Change:
    paths = np.zeros((4, 2 * problem.max_stops + 4), np.int32)
    return Change(np.full(2, -1, np.int32), paths, np.zeros(2, np.int32))


@inlined
def changed_count(change: Change) -> int:
    return 1 if change.routes[1] < 0 else 2


@inlined
def path_ticks(link_ticks: np.ndarray, path: np.ndarray, length: int) -> int:
    ticks = 0
    for place in range(1, length):
        ticks += link_ticks[path[place - 1], path[place]]
    return ticks


@kernel
def exchange(layout: Layout, change: Change) -> bool:
    """Swap the change's paths with the layout's, so that a second call undoes it. Return whether a link fell idle."""
    for slot in range(changed_count(change)):
        _use_links(layout.link_use, change.paths[slot], change.lengths[slot], 1)
    idle = False
    for slot in range(changed_count(change)):
        route = change.routes[slot]
        current, other = layout.stops[route], change.paths[slot]
        idle |= _use_links(layout.link_use, current, layout.lengths[route], -1)
        for place in range(len(current)):
            current[place], other[place] = other[place], current[place]
        layout.lengths[route], change.lengths[slot] = change.lengths[slot], layout.lengths[route]
    return idle


@kernel
def count_gaps(problem: Problem, layout: Layout) -> int:
    """How many more links the network needs to serve every stop and join all that roads join."""
    parent = layout.parent
    for stop in range(len(parent)):
        parent[stop] = stop
    pieces = len(parent)
    for stop in range(len(parent)):
        for link in range(problem.first_link[stop], problem.first_link[stop + 1]):
            neighbour = problem.neighbours[link]
            if neighbour < stop and layout.link_use[stop, neighbour]:
                pieces -= join(parent, stop, neighbour)
    return pieces - problem.districts


@inlined
def join(parent: np.ndarray, a: int, b: int) -> bool:
    """Merge two stops' pieces of a union-find forest, and return whether they were apart."""
    first, second = piece_of(parent, a), piece_of(parent, b)
    parent[first] = second
    return first != second


@inlined
def piece_of(parent: np.ndarray, stop: int) -> int:
    while parent[stop] != stop:
        parent[stop] = parent[parent[stop]]
        stop = parent[stop]
    return stop


@inlined
def _use_links(link_use: np.ndarray, path: np.ndarray, length: int, step: int) -> bool:
    idle = False
    for place in range(1, length):
        a, b = path[place - 1], path[place]
        link_use[a, b] = link_use[b, a] = link_use[a, b] + step
        idle |= link_use[a, b] == 0
    return idle
