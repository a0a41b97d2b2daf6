"""Learning methods side by side, as in the table of Wang et al."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from greenband.counting import counted
from greenband.evaluation.statistics import bootstrap_interval
from greenband.reports.tables import titled

Training = Mapping[str, Any]  # its `method`, `steps` and `cpu_s`, and its `rows` of results, seed by seed


def by_method(trainings: Iterable[Training]) -> dict[str, list[Training]]:
    groups = defaultdict(list)
    for training in trainings:
        groups[training["method"]].append(training)
    return groups


def with_margin(values: ArrayLike, style: str = ",.0f") -> str:
    """The mean of [seed] or [repeat, seed] values, and half the width of its 95% interval."""
    interval = bootstrap_interval(values)
    return f"{np.mean(np.asarray(values)):{style}}" + (
        f" +-{(interval[1] - interval[0]) / 2:{style}}" if interval else ""
    )


def junction_table(plan: Sequence[Mapping[str, Any]], trainings: Sequence[Training]) -> str:
    """`plan` holds the rows of the scenario's own programs."""
    lights, rows = list(plan[0]["lights"]), []
    for method, repeats in by_method([{"method": "plan", "rows": plan}, *trainings]).items():
        runs = [repeat["rows"] for repeat in repeats]
        delays_s = np.array(
            [[[row["lights"][each]["total_delay_s"] for each in lights] for row in own] for own in runs]
        )
        rows.append([method, *map(with_margin, delays_s.transpose(2, 0, 1)), with_margin(delays_s.sum(axis=2))])
    note = "Seconds lost in a run by the vehicles on their way to each light. Means, with 95% intervals over"
    note += f" training seeds and {counted(len(plan), 'evaluation seed')}."
    return titled(title="Delay by junction", header=["method", *lights, "sum"], rows=rows, note=note)


def method_table(plan: Sequence[Mapping[str, Any]], trainings: Sequence[Training]) -> str:
    reference_s, rows = np.array([row["delay_s"] for row in plan]), []
    for method, repeats in by_method(trainings).items():
        delays_s = np.array([[row["delay_s"] for row in repeat["rows"]] for repeat in repeats])
        gridlocks = sum(row["gridlock"] for repeat in repeats for row in repeat["rows"])
        steps, cpu_s = (np.mean([repeat[name] for repeat in repeats]) for name in ("steps", "cpu_s"))
        change = with_margin(100 * (delays_s - reference_s) / max(reference_s.mean(), 1e-9), ".1f")
        effort = f"{cpu_s:.0f}", f"{steps / max(cpu_s, 1e-9):,.0f}"
        cells = [method, with_margin(delays_s, ".1f"), change, f"{gridlocks}/{delays_s.size}", len(repeats), *effort]
        rows.append((delays_s.mean(), cells))
    return titled(
        title="Methods, from the least delay to the most",
        header=["method", "delay_s", "vs plan (%)", "gridlock", "trainings", "CPU s each", "steps per CPU s"],
        rows=[cells for _, cells in sorted(rows, key=lambda row: row[0])],
        note=f"Delay per vehicle; the plan's is {with_margin(reference_s, '.1f')} s. A step is one of one light.",
    )
