"""Reasons, found without searching, why no network can meet a task."""

from itertools import chain

import numpy as np
from scipy.sparse.csgraph import dijkstra

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.transit.city import City
from greenband.scenarios.transit.task import Task


def require_possible(task: Task) -> None:
    _check_city(task)
    _check_limits(task)
    _check_terminals(task)
    _check_capacity(task)


def _check_city(task: Task) -> None:
    city = task.city
    if len(roadless := np.flatnonzero(np.diff(city.roads.indptr) == 0)):
        raise UserError(f"no road leads to {city.name_stops(roadless)}, and every stop must be served")
    if len(cut_off := np.argwhere((city.demand > 0) & (city.district[:, None] != city.district))):
        origin, destination = (city.ids[stop] for stop in cut_off[0])
        raise UserError(f"there is demand from stop {origin} to stop {destination}, but no roads connect them")


def _check_limits(task: Task) -> None:
    if task.min_stops > task.max_stops:
        raise UserError(f"min_stops={task.min_stops} is above max_stops={task.max_stops}")
    if task.min_stops > (fewest := np.bincount(task.city.district).min()):
        part = "a part of " * bool(task.city.district.any())
        raise UserError(f"min_stops={task.min_stops}, but {part}{task.city.name} has only {fewest} stops")
    if len(task.keep) >= task.routes:
        raise UserError(
            f"keep holds {counted(len(task.keep), 'line')}, which leaves none of routes={task.routes} to design"
        )
    for number, line in enumerate(task.keep, 1):
        if not task.min_stops <= len(line) <= task.max_stops:
            limits = f"min_stops={task.min_stops} to max_stops={task.max_stops}"
            raise UserError(f"kept line {number} has {len(line)} stops, outside {limits}")


def _check_terminals(task: Task) -> None:
    city = task.city
    if city.terminal.sum() < 2:
        raise UserError(f"{city.name} has {counted(city.terminal.sum(), 'terminal')}; a route needs one at each end")
    if len(stranded := np.flatnonzero(city.dead_end & ~city.terminal)):
        raise UserError(f"no route can serve {city.name_stops(stranded)}: a dead end must be a terminal")
    if len(remote := np.flatnonzero(fewest_stops_through(city) > task.max_stops)):
        raise UserError(f"no route of max_stops={task.max_stops} between terminals passes {city.name_stops(remote)}")


def fewest_stops_through(city: City) -> np.ndarray:
    """For each stop, a lower bound on the stops of a route that serves it; inf if it cannot reach two terminals."""
    if city.terminal.sum() < 2:
        return np.full(city.stop_count, np.inf)
    links_away = dijkstra(city.roads, indices=np.flatnonzero(city.terminal), unweighted=True)
    return np.partition(links_away, 1, axis=0)[:2].sum(0) + 1


def _check_capacity(task: Task) -> None:
    city, free = task.city, task.routes - len(task.keep)
    needed = city.stop_count - city.district.max() - 1
    if (links := sum(len(line) - 1 for line in task.keep) + free * (task.max_stops - 1)) < needed:
        raise UserError(
            f"routes={task.routes} with max_stops={task.max_stops} give at most {counted(links, 'link')},"
            f" and joining {city.stop_count} stops takes {needed}"
        )
    dead_ends = np.setdiff1d(np.flatnonzero(city.dead_end), [*chain(*task.keep)])
    if len(dead_ends) > 2 * free:
        raise UserError(f"{len(dead_ends)} dead ends need a route end each, and routes={task.routes} has too few")
