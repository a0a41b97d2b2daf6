"""Bus network design: search for the routes of one city."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field

from greenband.counting import counted
from greenband.errors import UserError
from greenband.jobs.buses import BusJob, BusSettings
from greenband.jobs.job import Finished
from greenband.runs.settings import LOCATION
from greenband.scenarios.transit.folder import BUILT_IN, GENERATED, files_by_role

if TYPE_CHECKING:
    from greenband.policies.transit.builder import Chooser
    from greenband.scenarios.transit.city import City
    from greenband.scenarios.transit.task import Task
    from greenband.search.transit.search import Search

FIGURES_NAME = "search.json"  # in each trial's folder
_DEFAULT_BUDGET_S = 60


class TransitSettings(BusSettings):
    scenario: Annotated[str, LOCATION] = Field("city", description="a folder of tables or matrices, or `city`")
    method: Literal["annealing", "ea", "nea", "nea-random", "lc-100"] = Field("annealing", description="the search")
    policy: Annotated[str | None, LOCATION] = Field(None, description="for nea and lc-100: a run of `train transit`")
    budget_s: float | None = Field(None, gt=0, description="seconds for each chain; 60 unless `evaluations` is given")
    evaluations: int | None = Field(None, ge=1, description="networks that each chain may score")
    clock: Literal["wall", "cpu"] = Field("wall", description="what budget_s counts; cpu is fair on a busy machine")
    chains: int = Field(1, ge=1, description="independent searches, of which the best counts; by default one a core")
    finalists: int = Field(1, ge=1, description="scores are exact, so there is nothing to confirm")

    @property
    def limit_s(self) -> float:
        return self.budget_s or (math.inf if self.evaluations else _DEFAULT_BUDGET_S)

    @property
    def limit_evaluations(self) -> float:
        return min(self.evaluations or math.inf, self.draws if self.method == "lc-100" else math.inf)


class TransitJob(BusJob[TransitSettings]):
    settings_model = TransitSettings
    task = "greenband.jobs.transit_chain:Chain"
    product = "routes.json"
    scenarios = BUILT_IN

    def __init__(self, settings: TransitSettings, city: "City | None" = None) -> None:
        from greenband.scenarios.transit.load import load_city

        super().__init__(settings)
        self.request = self.read_task(city or load_city(settings.scenario))

    def with_settings(self, settings: TransitSettings) -> Self:
        return type(self)(settings, self.request.city if settings.scenario == self.settings.scenario else None)

    @classmethod
    def recognises(cls, scenario: str) -> bool:
        return bool(GENERATED.fullmatch(scenario) or (Path(scenario).is_dir() and files_by_role(Path(scenario))))

    def task_of(self, seed: int) -> "Task":
        return self.request

    def caption(self) -> str:
        task = self.request
        return f"{task.city.name}, with alpha={task.alpha:g} and {counted(task.transfer_min, 'minute')} for a transfer"

    def baselines(self) -> Sequence[str]:
        if not (start := self.settings.start):
            return ()
        return (str(Path(start, self.product)) if Path(start).is_dir() else start,)

    def open_search(self, method: str) -> "Search":
        import numpy as np

        from greenband.search.transit.methods import METHODS

        return METHODS[method](self.request, np.random.default_rng(self.settings.seed), self._policy)

    def _policy(self) -> "Chooser":
        if not self.settings.policy:
            raise UserError("nea and lc-100 need policy=RUN, where RUN comes from `greenband train transit`")
        from greenband.policies.transit.trained import load_chooser

        return load_chooser(Path(self.settings.policy))

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        """A first step of each method shows that a feasible network exists, and compiles it outside the budget."""
        settings, task = self.settings, self.request
        for method in settings.space["method"].examples if "method" in settings.space else [settings.method]:
            self.open_search(method).advance(0, 1)
        say(f"Designing {task.in_words} for {task.city.name}.")
        if "chains" in settings.model_fields_set or settings.space or settings.repeats > 1:
            return {}
        return {"chains": min(settings.cpus, settings.max_concurrent or settings.cpus)}

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        """The winner's map and, after a sweep of alpha in one city, the Pareto front."""
        from greenband.reports.transit import draw_routes
        from greenband.reports.transit_front import write_front
        from greenband.scenarios.transit.route_files import read_routes

        city = self.request.city
        draw_routes(run / "routes.png", city, read_routes(run, city), kept=len(self.request.keep))
        yield f"Routes: {run / self.product}, drawn in routes.png"
        alphas, scenarios = ({getattr(trial.settings, name) for trial in trials} for name in ("alpha", "scenario"))
        if len(alphas) > 1 and len(scenarios) == 1:
            networks = [
                trial.settings.model_dump(include={"alpha", "method"})
                | json.loads((trial.folder / FIGURES_NAME).read_bytes())
                | {"routes": (trial.folder / self.product).relative_to(run).as_posix()}
                for trial in trials
            ]
            yield from write_front(run, city.name, networks)
