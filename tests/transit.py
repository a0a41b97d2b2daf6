"""Small cities, and a plain evaluator to check the compiled ones against."""

import heapq
from itertools import combinations, pairwise

import numpy as np

from greenband.scenarios.transit.city import City


def make_city(links, demand=None, terminals=None):
    """From {(a, b): minutes} and {(a, b): trips}, with stops counted from 0. By default one trip for each pair."""
    count = 1 + max(map(max, [*links, *(demand or ())]))
    link_min, trips = np.full((count, count), np.inf), np.zeros((count, count)) if demand else 1 - np.eye(count)
    for (a, b), minutes in links.items():
        link_min[a, b], link_min[b, a] = minutes, links.get((b, a), minutes)
    for pair, number in (demand or {}).items():
        trips[pair] = number
    terminal = np.isin(np.arange(count), range(count) if terminals is None else terminals)
    return City("town", tuple(range(count)), link_min, trips, terminal)


def street(count, **rest):
    return make_city(dict.fromkeys(pairwise(range(count)), 1), **rest)


def plain_trips(city, routes, transfer_min):
    """{(from, to): (minutes, transfers)} by Dijkstra over whole rides, in exact hundredths of a minute."""
    rides = {stop: [] for stop in range(city.stop_count)}
    for route in [*routes, *(route[::-1] for route in routes)]:
        for first, last in combinations(range(len(route)), 2):
            time = sum(round(100 * city.link_min[link]) for link in pairwise(route[first : last + 1]))
            rides[route[first]].append((route[last], time))
    trips, penalty = {}, round(100 * transfer_min)
    for origin in rides:
        queue = [(-penalty, -1, origin)]
        while queue:
            time, transfers, stop = heapq.heappop(queue)
            if (origin, stop) not in trips:
                trips[origin, stop] = time / 100, transfers
                for onward, ride in rides[stop]:
                    heapq.heappush(queue, (time + penalty + ride, transfers + 1, onward))
    return trips


def assert_feasible(task, routes):
    city = task.city
    assert len(routes) == task.routes
    assert routes[: len(task.keep)] == task.keep
    for route in routes:
        assert task.min_stops <= len(route) == len(set(route)) <= task.max_stops
        assert all(np.isfinite(city.link_min[link]) for link in pairwise(route))
        assert city.terminal[route[0]] and city.terminal[route[-1]]
    assert {stop for route in routes for stop in route} == set(range(city.stop_count))
    assert set(zip(*city.demand.nonzero(), strict=True)) <= set(plain_trips(city, routes, 0))
