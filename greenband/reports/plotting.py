"""Where a chart's marks go in its SVG. Importing Matplotlib would take longer than drawing the whole page."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from greenband.reports.exhibits import Chart, Series

HEIGHT = 310
LEFT, TOP, BOTTOM = 58, 10, HEIGHT - 44
_PALETTE = ("#0b7a55", "#2a6fc9", "#d9730d", "#8b4fc4", "#c2387a", "#1596a8", "#8a7a12", "#3d4654")
_COLOURS = {"red": "#d63b30", "yellow": "#eab308", "green": "#1fa463", "grey": "#98a2b0"}


class Axis:
    """Round ticks that span the values."""

    def __init__(self, values: list[float], start: float, end: float) -> None:
        low, high = min(values, default=0), max(values, default=1)
        if high - low <= 1e-9 * abs(high):
            low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
        power = 10 ** math.floor(math.log10((high - low) / 6))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * 6 >= high - low)
        self._ticks = [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return round(self._start + share * (self._end - self._start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        unit, suffix = (1e6, "M") if self._ticks[-1] >= 1e6 else (1, "")  # longer labels would be cut off
        return [(self(tick), f"{tick / unit:,.10g}{suffix if tick else ''}") for tick in self._ticks]


class Mark(NamedTuple):
    style: str
    colour: str
    path: str
    dots: list[tuple[float, float]]
    whiskers: str


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    marks: list[Mark]  # the first series is drawn last, so on top
    legend: dict[str, str]


def plot(chart: Chart, right: int) -> Plot:
    points = [point for series in chart.series for point in _points(series) if point]
    bounds = [value for series in chart.series for value in (*series.low, *series.high) if math.isfinite(value)]
    x, y = Axis([x for x, _ in points], LEFT, right), Axis([*(y for _, y in points), *bounds], BOTTOM, TOP)
    names = list(dict.fromkeys(series.name for series in chart.series if not series.colour))
    marks, legend = [], dict[str, str]()
    for series in chart.series:
        colour = _COLOURS[series.colour] if series.colour else _PALETTE[names.index(series.name) % len(_PALETTE)]
        legend.setdefault(series.name, colour)
        placed = [point and (x(point[0]), y(point[1])) for point in _points(series)]
        steps = zip([None, *placed], placed, strict=False)
        path = "".join(f"{'L' if earlier else 'M'}{point[0]:g} {point[1]:g}" for earlier, point in steps if point)
        dots = [point for point in placed if point and series.style in ("points", "marked")]
        intervals = zip(placed, series.low, series.high, strict=False)
        whiskers = "".join(f"M{at[0]} {y(low)}V{y(high)}" for at, low, high in intervals if at and low <= high)
        marks.append(Mark(series.style, colour, "" if series.style == "points" else path, dots, whiskers))
    return Plot(x, y, marks[::-1], {name: colour for name, colour in legend.items() if name})


def _points(series: Series) -> list[tuple[float, float] | None]:
    pairs = zip(series.x, series.y, strict=False)
    return [(x, y) if x is not None and y is not None and math.isfinite(x + y) else None for x, y in pairs]
