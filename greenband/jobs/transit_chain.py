"""One chain of a search for bus routes, as a Tune trial."""

import json
import time
from pathlib import Path

from greenband.jobs.transit import FIGURES_NAME, TransitJob
from greenband.scenarios.transit.route_files import ROUTES_NAME, write_routes
from greenband.search.transit.methods import Budget

_CLOCKS = {"wall": time.monotonic, "cpu": time.thread_time}


class Chain:
    def __init__(self, job: TransitJob) -> None:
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
