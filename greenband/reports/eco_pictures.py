"""The study's figures as image files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from greenband.evaluation.eco_savings import Totals
from greenband.reports.exhibits import Chart
from greenband.scenarios.eco.approach import Approach

_WIDTHS = {"thin": 0.6, "thick": 4.0}


def draw_context_map(file: Path, approaches: Sequence[Approach], drivers: Mapping[str, Totals], idm: Totals) -> None:
    """Similar contexts lie close together, by t-SNE. A row for each driver, and a column for each adoption."""
    contexts = np.array([approach[: Approach._fields.index("offset_s")] for approach in approaches], float)
    contexts = (contexts - contexts.mean(axis=0)) / np.maximum(contexts.std(axis=0), 1e-9)
    places = TSNE(perplexity=min(20, len(contexts) - 1), init="random", random_state=0).fit_transform(contexts)
    heavy, adoptions = np.array([approach.heavy for approach in approaches]), np.unique(idm["adoption"])
    figure = Figure(figsize=(5 * len(adoptions) + 1, 4 * len(drivers)), layout="constrained")
    grid = figure.subplots(len(drivers), len(adoptions), squeeze=False)
    for row, (name, own) in zip(grid, drivers.items(), strict=True):
        for axes, adoption in zip(row, adoptions, strict=True):
            saving = 100 * ((idm["co2_g"] - own["co2_g"]) / np.maximum(idm["co2_g"], 1))[idm["adoption"] == adoption]
            for chosen, marker in ((heavy, "s"), (~heavy, "o")):
                style = {"cmap": "RdYlGn", "norm": SymLogNorm(5, vmin=-60, vmax=60), "edgecolors": "0.4"}
                dots = axes.scatter(*places[chosen].T, c=saving[chosen], marker=marker, linewidths=0.4, **style)
            axes.set(title=f"{name} at {adoption:.0%} adoption", xticks=[], yticks=[])
    label, ticks = "CO2 saved against idm, % (squares are heavy contexts)", [-50, -20, -10, -5, 0, 5, 10, 20, 50]
    figure.colorbar(dots, ax=grid, label=label, ticks=ticks, format="%g")
    figure.savefig(file, dpi=110)


def draw_charts(file: Path, charts: Sequence[Chart]) -> None:
    """Side by side, on one scale."""
    figure = Figure(figsize=(6 * len(charts), 4.5), layout="constrained")
    for axes, chart in zip(figure.subplots(1, len(charts), sharey=True, squeeze=False)[0], charts, strict=True):
        colours: dict[str, str] = {}
        for series in chart.series:
            label = None if series.name in colours else series.name
            colour = colours.setdefault(series.name, series.colour or f"C{len(colours)}")
            line = np.array(series.x, float), np.array(series.y, float), "o" if series.style == "points" else "-"
            axes.plot(*line, color=colour, linewidth=_WIDTHS.get(series.style, 1.5), label=label, solid_capstyle="butt")
        axes.set_title(f"{chart.title}\n{chart.note}".strip(), fontsize=10, parse_math=False)
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        axes.legend(loc="upper left")
    figure.savefig(file, dpi=110)
