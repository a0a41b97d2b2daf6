"""One chain of the search for a fixed-time plan."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.jobs.light_search_task import LightSearch
from greenband.jobs.timing_plan import TimingPlanJob, TimingPlanSettings
from greenband.scenarios.plan_file import unused_program_id
from greenband.scenarios.programs import write_programs
from greenband.search.annealing import Annealing
from greenband.search.box import Box, Points, Search
from greenband.search.evolution import Evolution
from greenband.search.signals.arrivals import count_arrivals
from greenband.search.signals.balancing import balance_as_printed
from greenband.search.signals.plan_search import PlanSearch
from greenband.sim.engine import run_episodes
from greenband.sim.engines import open_engine
from greenband.sim.metrics import MeteredEngine, MeteredOutcome


class TimingPlanTask(LightSearch):
    def __init__(self, job: TimingPlanJob) -> None:
        settings, self._space = job.settings, job.space
        arrivals = count_arrivals(job.scenario, job.space.lights, settings.demand_scale)
        refine = None if settings.method == "balancing" else partial(_refiner, settings)
        start = balance_as_printed(job.space, arrivals) if settings.as_printed else None
        search = PlanSearch(job.space, arrivals, settings.simulations or job.fast_simulations, refine, start)
        super().__init__(job, search, [] if settings.as_printed else [search.best])
        worlds = 2 if settings.as_printed else settings.cpus if settings.engine == "sumo" else settings.population
        self._engine = open_engine(settings.engine or "fast", job.scenario, worlds, (), settings.cpus)
        self._metered = MeteredEngine(self._engine, job.space.lights) if settings.vote else None

    def exhausted(self) -> bool:
        return self.state.search.finished or super().exhausted()

    def play_round(self) -> list[float]:
        search: PlanSearch = self.state.search
        metered = None if search.opening else self._metered
        episodes = [
            replace(self.episode(index % 2 if self.settings.as_printed else 0), programs=self._space.programs(point))
            for index, point in enumerate(search.ask())
        ]
        outcomes: list[Any] = list(run_episodes(metered or self._engine, episodes))
        delays_s = [outcome.delay_s for outcome in outcomes]
        search.tell([_ballot(outcome) for outcome in outcomes] if metered else delays_s)
        for plan in search.short_cycle_plans:
            self.nominate(plan)
        return delays_s

    def write_product(self, candidate: Points, path: Path) -> None:
        write_programs(path, self._space.programs(candidate), unused_program_id(self.job.scenario))

    def close(self) -> None:
        self._engine.close()
        super().close()


def _refiner(settings: TimingPlanSettings, box: Box, simulations: int) -> Search:
    rounds = math.ceil(simulations / (2 if settings.as_printed else settings.population))
    if settings.method == "evolution":
        return Evolution(box, settings.population, settings.seed, rounds)
    return Annealing(box, settings.population, settings.seed, rounds, settings.restarts, settings.as_printed)


def _ballot(outcome: MeteredOutcome) -> NDArray[np.float64]:
    """[group, metric] The five metrics as costs, for each light and then for the whole network."""
    overall = outcome.key_route_time_s, -outcome.mean_speed_mps
    lights = [
        (*overall, -outcome.throughput[light], disparity_s, outcome.speed_change_s[light])
        for light, disparity_s in outcome.wait_disparity_s.items()
    ]
    return np.vstack([lights, np.mean(lights, axis=0)])
