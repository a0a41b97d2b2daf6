"""Random cities on several kinds of street plan."""

import math

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree, distance_matrix

from greenband.scenarios.transit.city import City
from greenband.scenarios.transit.task import Task

_BLOCK_MIN = 4.0  # the mean spacing of stops
_CANDIDATES = 10  # nearest stops that a road may lead to


def generate_city(stops: int, rng: np.random.Generator, plan: str | None = None, name: str = "synthetic") -> City:
    """A connected city on one of the `PLANS`, by default a random one. Some cities' stops differ more in demand."""
    position, roads = PLANS[plan or rng.choice(list(PLANS))](stops, rng)
    distance = distance_matrix(position, position)
    roads = roads | (minimum_spanning_tree(distance).toarray() > 0)
    link_min = np.where(roads | roads.T, np.maximum(np.round(distance * _BLOCK_MIN, 1), 0.5), np.inf)
    np.fill_diagonal(link_min, np.inf)
    size = rng.lognormal(0, rng.uniform(0, 0.7), stops)
    demand = np.triu(np.ceil(rng.uniform(60, 800, (stops, stops)) * np.outer(size, size)), 1)
    return City(name, tuple(range(1, stops + 1)), link_min, demand + demand.T, np.ones(stops, bool), position)


def _scattered(stops: int, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
    position = rng.random((stops, 2)) * math.sqrt(stops)
    return position, KDTree(position).query(position, range(2, min(count + 1, stops) + 1))[1]


def _nearest(stops: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Roads from each stop to its few nearest, as in Mumford's cities."""
    position, nearest = _scattered(stops, rng, int(rng.integers(3, 7)))
    roads = np.zeros((stops, stops), bool)
    np.put_along_axis(roads, nearest, True, axis=1)
    return position, roads


def _gabriel(stops: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Roads between stops with no third one in the circle that they span, like the streets of an old town."""
    position, nearest = _scattered(stops, rng, _CANDIDATES)
    offsets = position[nearest] - position[:, None]
    inside = (offsets**2).sum(-1)[:, None, :] < np.einsum("sai,sbi->sab", offsets, offsets) - 1e-12
    roads = np.zeros((stops, stops), bool)
    np.put_along_axis(roads, nearest, ~inside.any(-1), axis=1)
    return position, roads


def _grid(stops: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Uneven blocks, with or without diagonals, and with some streets missing."""
    corners = np.column_stack(np.divmod(np.arange(stops), math.ceil(math.sqrt(stops))))
    roads = distance_matrix(corners, corners) < rng.choice([1.1, 1.5])
    return corners + rng.uniform(-0.25, 0.25, corners.shape), np.triu(roads & (rng.random(roads.shape) < 0.85))


PLANS = {"nearest": _nearest, "gabriel": _gabriel, "grid": _grid}


def generate_task(stops: int, rng: np.random.Generator) -> Task:
    """A random city with random limits that leave room to serve it. Alpha is 0, 1 or anything between."""
    max_stops = int(rng.integers(max(stops // 5, 3), max(stops // 2, 3) + 1))
    min_stops = int(rng.integers(2, max(max_stops * 2 // 3, 2) + 1))
    city = generate_city(stops, rng)
    dead_ends = int(city.dead_end.sum())
    routes = math.ceil(stops / (max_stops - 1) * rng.uniform(1.6, 4)) + dead_ends // 2
    return Task(city, routes, min_stops, max_stops, alpha=float(np.clip(rng.uniform(-0.3, 1.4), 0, 1)))
