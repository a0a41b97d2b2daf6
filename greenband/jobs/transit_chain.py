"""One chain of a search for bus routes, as a Tune trial; and what a study of many chains adds to its run folder."""

import csv
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from greenband.evaluation.transit import pareto_front
from greenband.jobs.job import Finished
from greenband.scenarios.transit.route_files import ROUTES_NAME, read_routes, write_routes
from greenband.search.transit.methods import Budget

if TYPE_CHECKING:
    from greenband.jobs.transit import TransitJob

FIGURES_NAME = "search.json"
_CLOCKS = {"wall": time.monotonic, "cpu": time.thread_time}


class Chain:
    def __init__(self, job: "TransitJob") -> None:
        job.open_search(job.settings.method).advance(0, 1)  # a worker may have to compile, which is not searching
        self._job, self._search = job, job.open_search(job.settings.method)
        self._budget = Budget(job.settings.limit_s, job.settings.limit_evaluations)

    def step(self) -> dict[str, float]:
        self._budget.spend(self._search, _CLOCKS[self._job.settings.clock], most_s=1 + self._budget.spent_s / 30)
        return self._figures() | {"progress": self._budget.progress(self._search)}

    def _figures(self) -> dict[str, float]:
        row = self._job.figures(self._job.request, self._search.best())
        if not row["feasible"]:
            raise RuntimeError(f"the search broke a rule: {row['violations'][0]}")
        effort = {"evaluations": self._search.evaluations, "search_s": self._budget.spent_s}
        return {name: row[name] for name in ("cost", "mean_trip_min", "route_time_min")} | effort

    def write(self, folder: Path) -> None:
        write_routes(folder / ROUTES_NAME, self._job.request.city, self._search.best())
        (folder / FIGURES_NAME).write_text(json.dumps(self._figures()))

    def save(self, folder: Path) -> None:
        state = {
            "search": self._search.state(),
            "evaluations": self._search.evaluations,
            "spent_s": self._budget.spent_s,
        }
        (folder / "chain.json").write_text(json.dumps(state))

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "chain.json").read_bytes())
        self._search.restore(state["search"])
        self._search.evaluations, self._budget.spent_s = state["evaluations"], state["spent_s"]

    def close(self) -> None:
        pass


def write_reports(job: "TransitJob", run: Path, trials: Sequence[Finished]) -> Iterator[str]:
    """The winner's map and, after a sweep of alpha in one city, the Pareto front."""
    from greenband.reports.transit import draw_front, draw_routes, front_table

    task = job.request
    draw_routes(run / "routes.png", task.city, read_routes(run, task.city), kept=len(task.keep))
    yield f"Routes: {run / ROUTES_NAME}, drawn in routes.png"
    if len({trial.settings.alpha for trial in trials}) < 2 or len({trial.settings.scenario for trial in trials}) > 1:
        return
    networks = [
        {"alpha": trial.settings.alpha, "method": trial.settings.method}
        | json.loads((trial.folder / FIGURES_NAME).read_bytes())
        | {"routes": (trial.folder / ROUTES_NAME).relative_to(run).as_posix()}
        for trial in trials
    ]
    front = pareto_front(networks)
    with (run / "front.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(
            file, ["mean_trip_min", "route_time_min", "alpha", "method", "routes"], extrasaction="ignore"
        )
        table.writeheader()
        table.writerows(front)
    draw_front(run / "front.png", task.city.name, networks, front)
    yield "\nCosts at different alphas do not compare, so choose from the Pareto front (front.csv, front.png):"
    yield front_table(front)
