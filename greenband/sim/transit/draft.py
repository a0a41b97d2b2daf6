"""The incremental evaluator: a feasible network that takes a change only if it costs little enough."""

from typing import NamedTuple

import numpy as np

from greenband.jit import inlined, kernel
from greenband.sim.transit.lanes import LANES, NEVER, least_gap, padded
from greenband.sim.transit.layout import Change, Layout, changed_count, count_gaps, exchange, new_layout, path_ticks
from greenband.sim.transit.problem import Problem
from greenband.sim.transit.score import sweep_routes
from greenband.sim.transit.trips import Trips, log_is_full, slow_down, speed_up, undo

REFUSED = np.inf
_ABSENT, _APART = 2**30, 2**17  # a stop that is off a route has an offset far from every other stop's


class Draft(NamedTuple):
    layout: Layout
    trips: Trips
    offsets: np.ndarray  # int32 [stop, padded route] ticks from the route's first stop, or absent
    along: np.ndarray  # int32 [place] scratch
    places: np.ndarray  # int32 [stop] scratch
    rides: np.ndarray  # int32 [entry, 4] scratch: stop, stop, old ticks and new ticks of the rides that changed
    cost: np.ndarray  # float64 [1] as `Task.cost`


def new_draft(problem: Problem, stops: np.ndarray, lengths: np.ndarray) -> Draft:
    count, width = len(problem.link_ticks), stops.shape[1]
    offsets = np.repeat(_ABSENT + _APART * np.arange(count, dtype=np.int32)[:, None], padded(len(stops)), axis=1)
    ride = np.full((count, padded(count)), NEVER, np.uint16)
    route_ticks = 0
    for route, (row, length) in enumerate(zip(stops, lengths, strict=True)):
        path = row[:length]
        offsets[path, route] = along = np.cumsum([0, *problem.link_ticks[path[:-1], path[1:]]])
        pairs = np.ix_(path, path)
        ride[pairs] = np.minimum(ride[pairs], abs(along[:, None] - along) + problem.boarding_ticks)
        route_ticks += along[-1]
    np.fill_diagonal(ride, NEVER)

    exact = np.empty((count, count))
    sweep_routes(
        problem.link_ticks.astype(float), float(problem.boarding_ticks), stops, lengths, exact, exact[0].copy()
    )
    trip = np.zeros_like(ride)
    trip[:, :count] = np.minimum(exact, NEVER)
    mean_ticks = np.sum(problem.share * trip[:, :count], dtype=float) / 2 - problem.boarding_ticks
    rides = np.zeros((2 * width**2, 4), np.int32)
    log = np.zeros((len(rides) + 4 * count**2, 3), np.uint16)
    trips = Trips(ride, trip, problem.share, log, np.zeros((count, padded(count) // LANES), np.int64))
    cost = np.array([problem.trip_weight * mean_ticks + problem.route_weight * route_ticks])
    along, places = np.zeros(width, np.int32), np.zeros(count, np.int32)
    return Draft(new_layout(problem, stops, lengths), trips, offsets, along, places, rides, cost)


def copy_draft(source: Draft, target: Draft) -> None:
    def state(draft: Draft) -> tuple[np.ndarray, ...]:
        return *draft.layout, draft.trips.ride, draft.trips.trip, draft.offsets, draft.cost

    for into, array in zip(state(target), state(source), strict=True):
        into[...] = array


@kernel
def attempt(problem: Problem, draft: Draft, change: Change, allowance: float) -> float:
    """Make a change if the network stays whole and its cost rises by at most the allowance. Return that, or REFUSED."""
    layout = draft.layout
    rise = 0.0
    if problem.route_weight > 0:
        for slot in range(changed_count(change)):
            route = change.routes[slot]
            old_ticks = path_ticks(problem.link_ticks, layout.stops[route], layout.lengths[route])
            new_ticks = path_ticks(problem.link_ticks, change.paths[slot], change.lengths[slot])
            rise += problem.route_weight * (new_ticks - old_ticks)
    if problem.trip_weight == 0 and rise > allowance:
        return REFUSED
    if exchange(layout, change) and count_gaps(problem, layout) > 0:
        exchange(layout, change)
        return REFUSED
    _move_offsets(problem.link_ticks, layout, change, draft.offsets)
    if problem.trip_weight > 0:
        rides = draft.rides[: _list_changed_rides(problem, draft, change)]
        rise += problem.trip_weight * _update_trips(draft.trips, rides, (allowance - rise) / problem.trip_weight)
    if rise == REFUSED:
        exchange(layout, change)
        _move_offsets(problem.link_ticks, layout, change, draft.offsets)
    else:
        draft.cost[0] += rise
    return rise


@kernel
def _update_trips(trips: Trips, rides: np.ndarray, allowance_ticks: float) -> float:
    logged, gain = speed_up(trips, rides)
    loss = 0.0
    if gain <= allowance_ticks:
        logged, loss = slow_down(trips, rides, logged, allowance_ticks - gain)
    if loss <= allowance_ticks - gain and not log_is_full(trips, logged):
        return gain + loss
    undo(trips, rides, logged)
    return REFUSED


@inlined
def _list_changed_rides(problem: Problem, draft: Draft, change: Change) -> int:
    """List the rides that the old paths, now in `change`, gave at their best, and those that the new ones improve."""
    count = 0
    for slot in range(changed_count(change)):
        route = change.routes[slot]
        old, new = change.paths[slot, : change.lengths[slot]], draft.layout.stops[route, : draft.layout.lengths[route]]
        for gone in (True, False):
            count = _list_rides(problem, draft, old if gone else new, new if gone else old, gone, count)
    return count


@inlined
def _list_rides(problem: Problem, draft: Draft, path: np.ndarray, other: np.ndarray, gone: bool, count: int) -> int:
    """Go through the rides of one version of a route, but for those within a stretch that the other version shares."""
    ride, rides, along, places = draft.trips.ride, draft.rides, draft.along, draft.places
    for stop in path:
        places[stop] = -2
    for place in range(len(other)):
        places[other[place]] = place
    shared_from = 0
    for last in range(1, len(path)):
        b = path[last]
        along[last] = along[last - 1] + problem.link_ticks[path[last - 1], b]
        if abs(places[b] - places[path[last - 1]]) != 1:
            shared_from = last
        for first in range(shared_from):
            a, ticks = path[first], along[last] - along[first] + problem.boarding_ticks
            if ticks == ride[b, a] if gone else ticks < ride[b, a]:
                best = NEVER - problem.boarding_ticks
                for start in range(0, draft.offsets.shape[1], LANES):
                    best = min(best, least_gap(draft.offsets[a], draft.offsets[b], start))
                rides[count, 0], rides[count, 1] = a, b
                rides[count, 2], rides[count, 3] = ride[b, a], best + problem.boarding_ticks
                count += rides[count, 2] != rides[count, 3]
    return count


@inlined
def _move_offsets(link_ticks: np.ndarray, layout: Layout, change: Change, offsets: np.ndarray) -> None:
    for slot in range(changed_count(change)):
        route = change.routes[slot]
        for stop in change.paths[slot, : change.lengths[slot]]:
            offsets[stop, route] = _ABSENT + _APART * stop
        path, ticks = layout.stops[route], 0
        for place in range(layout.lengths[route]):
            ticks += link_ticks[path[max(place - 1, 0)], path[place]]
            offsets[path[place], route] = ticks
