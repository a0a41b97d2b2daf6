"""All passengers' trip times, kept up to date as single rides get quicker or slower.

The work is in proportion to the trips that change. Quicker rides spread outwards one leg at a time. Slower ones are
settled by value iteration from below, so that the total is a lower bound throughout and a bad change is refused early.
"""

from typing import NamedTuple

import numpy as np

from greenband.jit import inlined
from greenband.sim.transit.lanes import LANES, NEVER, least_sum, lowest_bit, sums_below, sums_equal


class Trips(NamedTuple):
    """Both tables are symmetric, in ticks, and count a boarding for every ride."""

    ride: np.ndarray  # uint16 [stop, padded stop] without a transfer; NEVER on the diagonal and in the padding
    trip: np.ndarray  # uint16 [stop, padded stop] with any transfers; 0 on the diagonal and in the padding
    share: np.ndarray  # float32 [stop, stop] as in Problem
    log: np.ndarray  # uint16 [entry, 3] stop, stop and former trip: both the work queue and the way back
    suspects: np.ndarray  # int64 [stop, block of lanes] trips that may have begun with a ride that is now slower


@inlined
def speed_up(trips: Trips, rides: np.ndarray) -> tuple[int, float]:
    """Apply the quicker of these (stop, stop, old, new) rides. Return the log's length and the change in mean trip."""
    ride, trip, log = trips.ride, trips.trip, trips.log
    logged, change = 0, 0.0
    for index in range(len(rides)):
        a, b, old, new = rides[index, 0], rides[index, 1], rides[index, 2], rides[index, 3]
        if new < old:
            ride[a, b] = ride[b, a] = new
            if new < trip[a, b]:
                change += _set_trip(trips, logged, a, b, new)
                logged += 1
    done = 0
    while done < logged and not log_is_full(trips, logged):
        for side in range(2):
            near, far = log[done, side], log[done, 1 - side]
            ticks = trip[near, far]
            for start in range(0, ride.shape[1], LANES):
                quicker = sums_below(ride[near], trip[far], start, ticks)
                while quicker:
                    origin = start + lowest_bit(quicker)
                    quicker &= quicker - 1
                    change += _set_trip(trips, logged, origin, far, ride[near, origin] + ticks)
                    logged += 1
        done += 1
    return logged, change


@inlined
def slow_down(trips: Trips, rides: np.ndarray, logged: int, allowance: float) -> tuple[int, float]:
    """Apply the slower rides likewise, but stop as soon as the mean trip has grown by more than the allowance."""
    ride, trip, log, suspects = trips.ride, trips.trip, trips.log, trips.suspects
    _mark_suspects(trips, rides)
    done, change = logged, 0.0
    for index in range(len(rides)):
        for side in range(2):
            origin = rides[index, side]
            for block in range(suspects.shape[1]):
                marked, suspects[origin, block] = suspects[origin, block], 0
                while marked and change <= allowance and not log_is_full(trips, logged):
                    logged, change = _recheck(trips, origin, block * LANES + lowest_bit(marked), logged, change)
                    marked &= marked - 1
    while done < logged and change <= allowance and not log_is_full(trips, logged):
        for side in range(2):
            near, far = log[done, side], log[done, 1 - side]
            for start in range(0, ride.shape[1], LANES):
                relying = sums_equal(ride[near], trip[far], start, log[done, 2])
                while relying:
                    logged, change = _recheck(trips, start + lowest_bit(relying), far, logged, change)
                    relying &= relying - 1
        done += 1
    return logged, change


@inlined
def undo(trips: Trips, rides: np.ndarray, logged: int) -> None:
    for entry in range(logged - 1, -1, -1):
        a, b = trips.log[entry, 0], trips.log[entry, 1]
        trips.trip[a, b] = trips.trip[b, a] = trips.log[entry, 2]
    for index in range(len(rides)):
        a, b = rides[index, 0], rides[index, 1]
        trips.ride[a, b] = trips.ride[b, a] = rides[index, 2]


@inlined
def log_is_full(trips: Trips, logged: int) -> bool:
    """Whether the next step might not fit. The change must then be undone."""
    return logged + 2 * len(trips.trip) > len(trips.log)


@inlined
def _mark_suspects(trips: Trips, rides: np.ndarray) -> None:
    trip = trips.trip
    for index in range(len(rides)):
        a, b, old, new = rides[index, 0], rides[index, 1], rides[index, 2], rides[index, 3]
        if new > old:
            trips.ride[a, b] = trips.ride[b, a] = new
            if old == trip[a, b]:
                for block in range(trips.suspects.shape[1]):
                    trips.suspects[a, block] |= sums_equal(trip[b], trip[a], block * LANES, old)
                    trips.suspects[b, block] |= sums_equal(trip[a], trip[b], block * LANES, old)


@inlined
def _recheck(trips: Trips, origin: int, destination: int, logged: int, change: float) -> tuple[int, float]:
    """Raise a trip to the best of its possible first rides, each with the trip that remains."""
    ticks = NEVER
    for start in range(0, trips.ride.shape[1], LANES):
        ticks = min(ticks, least_sum(trips.ride[origin], trips.trip[destination], start))
    if ticks <= trips.trip[origin, destination]:
        return logged, change
    return logged + 1, change + _set_trip(trips, logged, origin, destination, ticks)


@inlined
def _set_trip(trips: Trips, entry: int, a: int, b: int, ticks: int) -> float:
    former = trips.trip[a, b]
    trips.log[entry, 0], trips.log[entry, 1], trips.log[entry, 2] = a, b, former
    trips.trip[a, b] = trips.trip[b, a] = ticks
    return trips.share[a, b] * (float(ticks) - float(former))
