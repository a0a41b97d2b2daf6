"""Edits to one route in a buffer. Each takes the route's length and returns the new one."""

import numpy as np

from greenband.jit import inlined, kernel
from greenband.sim.transit.problem import Problem


@kernel
def seed_kernels(seed: int) -> None:
    np.random.seed(seed)


@inlined
def below(count: int) -> int:
    """A random whole number from 0 to count - 1."""
    return int(np.random.random() * count)


@inlined
def few() -> int:
    """A random count from 1, each half as likely as the last."""
    return 1 + int(-np.log2(1 - np.random.random()))


@inlined
def place_of(path: np.ndarray, length: int, stop: int) -> int:
    for place in range(length):
        if path[place] == stop:
            return place
    return -1


@inlined
def reverse(path: np.ndarray, first: int, last: int) -> None:
    for step in range((last - first + 1) // 2):
        path[first + step], path[last - step] = path[last - step], path[first + step]


@inlined
def copy_either_way(source: np.ndarray, length: int, path: np.ndarray) -> int:
    backward = below(2)
    for place in range(length):
        path[place] = source[length - 1 - place if backward else place]
    return length


@inlined
def random_neighbour(problem: Problem, stop: int) -> int:
    first = problem.first_link[stop]
    return problem.neighbours[first + below(problem.first_link[stop + 1] - first)]


@kernel
def wander(problem: Problem, path: np.ndarray, length: int, steps: int) -> int:
    """Append random neighbours that the path has not visited, as far as there are any."""
    for _ in range(min(steps, len(path) - length)):
        first = problem.first_link[path[length - 1]]
        degree = problem.first_link[path[length - 1] + 1] - first
        turn = below(degree)
        for tried in range(degree):
            path[length] = problem.neighbours[first + (turn + tried) % degree]
            if place_of(path, length, path[length]) < 0:
                length += 1
                break
        else:
            break
    return length


@kernel
def drive(toward: np.ndarray, path: np.ndarray, length: int, target: int) -> int:
    """Append the shortest drive to a target, cutting out any loop that it makes."""
    while length < len(path) and toward[target, path[length - 1]] >= 0:
        path[length] = toward[target, path[length - 1]]
        length = place_of(path, length + 1, path[length]) + 1
    return length


@kernel
def follow(path: np.ndarray, length: int, source: np.ndarray, first: int, end: int) -> int:
    """Append source[first:end], which must continue the path, cutting out any loop that it makes."""
    for place in range(first, end):
        if length == len(path):
            break
        path[length] = source[place]
        length = place_of(path, length + 1, path[length]) + 1
    return length


@kernel
def fit(problem: Problem, path: np.ndarray, length: int, wanted: int) -> int:
    """Trim or grow a path towards the wanted length, and end it at terminals. Return 0 if it misses the limits."""
    wanted = min(max(wanted, problem.min_stops), problem.max_stops)
    if length != wanted and below(2):
        reverse(path, 0, length - 1)
    length = min(length, wanted)
    if length < wanted:
        length = wander(problem, path, length, wanted - length)
    if length < wanted:
        reverse(path, 0, length - 1)
        length = wander(problem, path, length, wanted - length)
    for _ in range(2):
        if not problem.terminal[path[0]]:
            reverse(path, 0, length - 1)
        if not problem.terminal[path[length - 1]]:
            length = _end_at_terminal(problem, path, length)
    fits = problem.min_stops <= length <= problem.max_stops
    return length if fits and problem.terminal[path[0]] and problem.terminal[path[length - 1]] else 0


@inlined
def _end_at_terminal(problem: Problem, path: np.ndarray, length: int) -> int:
    """Either drive on to a terminal that a random walk comes upon, or fall back to the last one passed."""
    if below(2):
        stop = path[length - 1]
        for _ in range(8 * problem.max_stops):
            stop = random_neighbour(problem, stop)
            if problem.terminal[stop] and place_of(path, length, stop) < 0:
                length = min(drive(problem.toward, path, length, stop), problem.max_stops)
                break
    while length > 1 and not problem.terminal[path[length - 1]]:
        length -= 1
    return length
