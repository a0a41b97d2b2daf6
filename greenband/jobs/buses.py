"""What the two transit jobs share: a city, limits on its routes, and the scoring of networks and of policies."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from pydantic import Field

from greenband.errors import UserError
from greenband.jobs.built_ins import ROUTE_BUILDERS
from greenband.jobs.job import Job, Recordings, Row
from greenband.reports.exhibits import Exhibit
from greenband.runs.settings import LOCATION, Settings, default_for
from greenband.runs.validation import unknown
from greenband.scenarios.transit.settings import Limits

if TYPE_CHECKING:
    from greenband.policies.transit.builder import Chooser
    from greenband.scenarios.transit.city import City, Routes
    from greenband.scenarios.transit.task import Task


class BusSettings(Limits, Settings):
    seeds: int = default_for(Settings, "seeds", 1)
    start: Annotated[str | None, LOCATION] = Field(None, description="a routes file to start from: today's network")
    keep: Annotated[str | None, LOCATION] = Field(None, description="a routes file of lines that must stay")
    draws: int = Field(100, ge=1, description="networks that a policy builds alone, of which the best counts")


S = TypeVar("S", bound=BusSettings)


class BusJob(Job[S]):
    metric = "cost"
    columns = ("mean_trip_min", "route_time_min", "direct_share", "one_transfer_share", "feasible")
    controllers = ROUTE_BUILDERS

    def read_task(self, city: "City") -> "Task":
        from greenband.scenarios.transit.request import make_task, read_lines

        settings = self.settings
        kept, today = read_lines(settings.keep, city, strict=True), read_lines(settings.start, city, strict=False)
        return make_task(city, settings, kept, today)

    @abstractmethod
    def task_of(self, seed: int) -> "Task":
        """The city and the limits on which this seed is scored."""

    def score(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        designers = {controller: self._designer(controller, seeds[0]) for controller in controllers}
        for controller, design in designers.items():
            for seed in seeds:
                task = self.task_of(seed)
                routes = design(task, seed)
                recording = {"recording": routes} if self.recording and seed == 0 else {}
                yield {"controller": controller, "seed": seed} | self.figures(task, routes) | recording

    def exhibits(self, run: Path, recordings: Recordings) -> Iterator[Exhibit]:
        from greenband.reports.transit_exhibits import network_exhibits
        from greenband.reports.transit_front import front_exhibits

        yield from front_exhibits(run)
        yield from network_exhibits(self.task_of(0), {name: by_seed[0] for name, by_seed in recordings.items()})

    def figures(self, task: "Task", routes: "Routes") -> Row:
        """A network is held to the limits that were given, not to those that would be chosen for a search."""
        from greenband.sim.transit.score import broken_limits, score_routes

        settings, score = self.settings, score_routes(task.city, routes, task.transfer_min)
        broken = broken_limits(routes, settings.routes, settings.min_stops, settings.max_stops, task.keep)
        violations, trip_min = [*score.violations, *broken], score.mean_trip_min
        shares = ("direct_share", "one_transfer_share", "two_transfer_share", "more_transfer_share")
        return {
            "cost": None if trip_min is None else task.cost(trip_min, score.route_time_min, len(routes)),
            "mean_trip_min": trip_min,
            "route_time_min": score.route_time_min,
            **dict(zip(shares, score.transfer_shares, strict=True)),
            "impossible_share": score.impossible_share,
            "feasible": not violations,
            "violations": violations,
        }

    def _designer(self, controller: str, seed: int) -> Callable[["Task", int], "Routes"]:
        from greenband.scenarios.transit.route_files import read_routes

        if controller in self.controllers:
            from greenband.policies.transit.builder import RandomChooser

            return partial(self._sample, RandomChooser())
        if not (file := Path(controller).expanduser()).exists():
            bare = file.name == controller and not file.suffix
            raise UserError(unknown("controller", controller, self.controllers) if bare else f"no such file: {file}")
        if file.suffix == ".safetensors":
            from greenband.policies.transit.trained import load_chooser

            return partial(self._sample, load_chooser(file))
        routes = read_routes(file, self.task_of(seed).city)
        return lambda task, seed: routes

    def _sample(self, chooser: "Chooser", task: "Task", seed: int) -> "Routes":
        import numpy as np

        from greenband.search.transit.methods import Budget
        from greenband.search.transit.sampling import Sampling

        search = Sampling(task, np.random.default_rng(seed), chooser)
        Budget(math.inf, self.settings.draws).spend(search, time.monotonic)
        return search.best()
