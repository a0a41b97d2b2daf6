"""Delay and queues at each movement, from sightings of vehicles.

Every vehicle's route is given its own stretch of one long line, so that all are handled at once.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.sim.recording.footage import Footage
from greenband.sim.recording.movements import Course, Movements

BEFORE_M = 300.0  # a movement answers for the road this far before its stop line, or back to the previous light
AFTER_M = 40.0  # and this far past it, where vehicles regain their speed
_QUEUE_PERCENTILE = 0.95

_ZONE = [
    ("vehicle", np.int64),
    ("movement", np.int64),
    ("from_m", np.float64),
    ("stop_m", np.float64),
    ("to_m", np.float64),
]


def measure_service(movements: Movements, footage: Footage) -> dict[str, Any]:
    """For each movement its vehicles, their summed delay and its queue; for each light, the vehicles that it saw."""
    courses = list(map(cache(movements.along), footage.routes))
    origins_m = np.cumsum([0.0, *(course.starts_m[-1] + 2 * BEFORE_M for course in courses)])[:-1]
    zones = np.array(
        [zone for each in enumerate(zip(courses, origins_m, strict=True)) for zone in _zones(*each)], _ZONE
    )

    seen = footage.sightings[footage.sightings["lane"] >= 0]
    starts_m = np.array([start_m for course in courses for start_m in course.starts_m])
    first_edge = np.cumsum([0, *(len(course.starts_m) for course in courses)])
    seen_m = origins_m[seen["vehicle"]] + starts_m[first_edge[seen["vehicle"]] + seen["route_index"]]
    seen_m = np.maximum.accumulate(seen_m + movements.lane_start_m[seen["lane"]] + seen["position_m"])

    reached, delay_s = _delays(footage, zones, origins_m, seen, seen_m)
    movement, count = zones["movement"][reached], len(movements.all)
    light = np.array([each.light for each in movements.all], dtype=np.int64)[movement]
    # A light with several stop lines in a row counts a vehicle once.
    arriving = (np.diff(light, prepend=-1) != 0) | (np.diff(zones["vehicle"][reached], prepend=-1) != 0)
    return {
        "vehicles": np.bincount(movement, minlength=count).tolist(),
        "total_delay_s": np.bincount(movement, delay_s[reached], count).round(1).tolist(),
        "queue_m": _queues(footage, zones, seen, seen_m, count).round(1).tolist(),
        "light_vehicles": np.bincount(light[arriving], minlength=movements.all[-1].light + 1).tolist(),
    }


def _zones(vehicle: int, placed: tuple[Course, float]) -> list[tuple[int, int, float, float, float]]:
    (_, passings), origin_m = placed
    zones, to_m = [], 0.0
    for index, (movement, _, stop_m) in enumerate(passings):
        from_m = max(to_m, stop_m - BEFORE_M)
        to_m = min([stop_m + AFTER_M, *((stop_m + later.stop_m) / 2 for later in passings[index + 1 : index + 2])])
        zones.append((vehicle, movement, origin_m + from_m, origin_m + stop_m, origin_m + to_m))
    return zones


def _delays(
    footage: Footage, zones: NDArray[np.void], origins_m: NDArray[Any], seen: NDArray[np.void], seen_m: NDArray[Any]
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Whether each zone's vehicle got as far as the zone, and the time that it lost there."""
    vehicles, first, counts = np.unique(seen["vehicle"], return_index=True, return_counts=True)
    last = first + counts - 1
    entry_m, last_m, arrived = origins_m.copy(), origins_m.copy(), np.zeros(len(origins_m), np.bool_)
    entry_m[vehicles] = np.maximum(seen_m[first] - footage.vehicles["driven_m"][vehicles], origins_m[vehicles])
    last_m[vehicles], arrived[vehicles] = seen_m[last], seen["look"][last] < len(footage.look_s) - 1

    owner = zones["vehicle"]
    before = np.searchsorted(seen["vehicle"], np.arange(len(origins_m)))
    curve = np.insert(seen_m, before, entry_m), np.insert(seen["time_loss_s"], before, 0)
    entered_inside = zones["from_m"] <= entry_m[owner]  # then the wait for room to enter is this movement's doing
    lost_from_s, lost_to_s = (np.interp(np.minimum(zones[end], last_m[owner]), *curve) for end in ("from_m", "to_m"))
    delay_s = lost_to_s - np.where(entered_inside, -footage.vehicles["depart_delay_s"][owner], lost_from_s)
    return arrived[owner] | (zones["from_m"] <= last_m[owner]), delay_s


def _queues(
    footage: Footage, zones: NDArray[np.void], seen: NDArray[np.void], seen_m: NDArray[Any], count: int
) -> NDArray[np.float64]:
    """A queue reaches from the stop line to the back of the last standing vehicle that is bound for the movement."""
    standing = (seen["standing_s"] > 0) & (seen_m <= zones["stop_m"].max(initial=-1))
    seen, seen_m = seen[standing], seen_m[standing]
    ahead = zones[np.searchsorted(zones["stop_m"], seen_m)]
    near = (ahead["vehicle"] == seen["vehicle"]) & (seen_m >= ahead["from_m"])
    length_m = (ahead["stop_m"] - seen_m + footage.vehicles["length_m"][seen["vehicle"]])[near]
    movement, look = ahead["movement"][near], seen["look"][near]

    lasts_s, queues_m = np.diff(footage.look_s, prepend=footage.look_s[0] - 1), np.zeros(count)
    order = np.argsort(movement)
    for index, own in enumerate(np.split(order, np.searchsorted(movement[order], np.arange(1, count)))):
        if len(own):
            longest_m = np.zeros(len(lasts_s))
            np.maximum.at(longest_m, look[own], length_m[own])
            queues_m[index] = np.quantile(longest_m, _QUEUE_PERCENTILE, weights=lasts_s, method="inverted_cdf")
    return queues_m
