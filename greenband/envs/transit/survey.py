"""What the finished routes offer, surveyed once before each new route."""

from typing import NamedTuple

import numpy as np

from greenband.jit import inlined, kernel
from greenband.sim.transit.layout import join, piece_of
from greenband.sim.transit.score import sweep_routes

IMPOSSIBLE_TRIP = 2.0  # longest drives; what a trip is taken to last while it cannot be made


class Survey(NamedTuple):
    trip: np.ndarray  # float32 [stop, stop] with transfer penalties; IMPOSSIBLE_TRIP at most where there is no way
    link_use: np.ndarray  # int32 [stop, stop]
    stop_use: np.ndarray  # int32 [stop]
    piece: np.ndarray  # int32 [stop] the same for stops that routes join
    aboard: np.ndarray  # float32 [stop] scratch


def new_survey(stop_count: int) -> Survey:
    square = stop_count, stop_count
    per_stop = (np.zeros(stop_count, kind) for kind in (np.int32, np.int32, np.float32))
    return Survey(np.zeros(square, np.float32), np.zeros(square, np.int32), *per_stop)


@kernel
def take_survey(
    link: np.ndarray, share: np.ndarray, boarding: np.float32, stops: np.ndarray, lengths: np.ndarray, survey: Survey
) -> tuple[float, float, int]:
    """Fill in the survey. Return the mean trip, the route time, and the pieces that the city is in."""
    trip, piece = survey.trip, survey.piece
    sweep_routes(link, boarding, stops, lengths, trip, survey.aboard)
    mean_trip = 0.0
    for a in range(len(trip)):
        for b in range(len(trip)):
            trip[a, b] = IMPOSSIBLE_TRIP if trip[a, b] == np.inf else max(trip[a, b] - boarding, 0)
            mean_trip += share[a, b] * trip[a, b] / 2
        piece[a] = a
    survey.link_use[:] = 0
    survey.stop_use[:] = 0
    route_time, pieces = 0.0, len(piece)
    for route in range(len(lengths)):
        for place in range(lengths[route]):
            a, b = stops[route, max(place - 1, 0)], stops[route, place]
            survey.stop_use[b] += 1
            survey.link_use[a, b] = survey.link_use[b, a] = survey.link_use[a, b] + (a != b)
            route_time += link[a, b]
            pieces -= join(piece, a, b)
    for stop in range(len(piece)):
        piece[stop] = piece_of(piece, stop)
    return mean_trip, route_time, pieces


@kernel
def describe_stops(
    link: np.ndarray,
    drive: np.ndarray,
    share: np.ndarray,
    neighbours: np.ndarray,
    alpha: float,
    survey: Survey,
    stops: np.ndarray,
    roads: np.ndarray,
) -> None:
    """Fill stops[stop, feature] and roads[stop, neighbour, feature]. Most are ratios to the city's mean."""
    count = len(link)
    for a in range(count):
        demand = delay = remoteness = cut_off = degree = 0.0
        for b in range(count):
            demand += share[a, b]
            delay += share[a, b] * max(survey.trip[a, b] - drive[a, b], 0)
            remoteness += min(drive[a, b], 1)
            cut_off += survey.piece[a] != survey.piece[b]
            degree += link[a, b] > 0
        row = stops[a]
        row[0], row[1], row[2], row[3] = demand, delay, remoteness, survey.stop_use[a]
        row[4], row[5], row[6] = degree, link[a, neighbours[a, 1]], survey.stop_use[a] == 0
        row[7], row[8], row[9] = cut_off / count, degree == 1, 2 * alpha - 1
    mean_link = stops[:, 5].sum() / count
    for feature in range(6):
        _centre(stops[:, feature])
    for a in range(count):
        for slot in range(neighbours.shape[1]):
            b, row = neighbours[a, slot], roads[a, slot]
            row[0], row[1] = np.log1p(link[a, b] / mean_link), survey.link_use[a, b] > 0
            row[2], row[3] = survey.piece[a] != survey.piece[b], a == b


@inlined
def _centre(values: np.ndarray) -> None:
    """Take logarithms of ratios, so that the policy sees small and large cities alike."""
    mean = values.sum() / len(values) + 1e-9
    for index in range(len(values)):
        values[index] = 2 * np.log(0.2 + 0.8 * values[index] / mean)
