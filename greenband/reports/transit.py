"""A map of bus routes."""

import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.linalg import eigh

from greenband.counting import counted
from greenband.scenarios.transit.city import City, Routes

_MOST_LABELS = 150
_MOST_IN_LEGEND = 20


def draw_routes(file: Path, city: City, routes: Routes, kept: int = 0) -> None:
    """Routes that share a road run side by side. The first `kept` are dashed."""
    position = _positions(city)
    figure = Figure(figsize=(11, 9), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    axes.set_title(f"{city.name}: {counted(len(routes), 'route')}", parse_math=False)
    axes.set_axis_off()
    roads = position[np.column_stack(city.roads.nonzero())]
    axes.add_collection(LineCollection(list(roads), colors="0.87", linewidths=0.6))

    sharing, drawn = Counter(frozenset(link) for route in routes for link in pairwise(route)), Counter[frozenset[int]]()
    span = np.ptp(position, axis=0).max() or 1
    spacing = min(
        span / 200, 0.4 * np.median(np.linalg.norm(roads[:, 0] - roads[:, 1], axis=1)) / max(sharing.values())
    )
    for number, route in enumerate(routes):
        points = []
        for link in pairwise(route):
            x, y = position[max(link)] - position[min(link)]
            lane = drawn[frozenset(link)] - (sharing[frozenset(link)] - 1) / 2
            points.extend(position[list(link)] + np.array([-y, x]) / (math.hypot(x, y) or 1) * spacing * lane)
            drawn[frozenset(link)] += 1
        colour = colormaps["tab20"](2 * number % 20 + number // 10 % 2)
        label = f"{number + 1}: {city.ids[route[0]]} to {city.ids[route[-1]]}" + " (kept)" * (number < kept)
        style = "--" if number < kept else "-"
        axes.plot(*np.transpose(points), style, color=colour, linewidth=max(480 * spacing / span, 0.6), label=label)

    size = min(4000 / city.stop_count, 90)
    terminal = city.terminal & (not city.terminal.all())
    for marker, chosen in ("o", ~terminal), ("s", terminal):
        x, y = position[chosen].T
        axes.scatter(x, y, s=size, c="white", marker=marker, edgecolors="0.2", linewidths=0.7, zorder=3)
    for name, point in zip(city.ids, position, strict=True) if city.stop_count <= _MOST_LABELS else ():
        axes.annotate(str(name), point, (5, 5), textcoords="offset points", fontsize=7, parse_math=False)
    if len(routes) <= _MOST_IN_LEGEND:
        for text in figure.legend(loc="outside right center", frameon=False, fontsize=8).get_texts():
            text.set_parse_math(False)
    figure.savefig(file, dpi=150)


def _positions(city: City) -> np.ndarray:
    """On the ground; or, without coordinates, laid out so that distances follow driving times."""
    if city.position is None:
        squares = np.minimum(city.shortest_drives[0], city.longest_drive_min) ** 2
        centred = squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares
        values, vectors = eigh(centred, subset_by_index=(city.stop_count - 2, city.stop_count - 1))
        return (vectors * np.sqrt(abs(values)))[:, ::-1]
    return city.position * (math.cos(math.radians(city.position[:, 1].mean())) if city.geographic else 1, 1)
