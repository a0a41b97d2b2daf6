"""One chain of a search on traffic lights: rounds on common random numbers, then a choice made in SUMO."""

import pickle
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from greenband.jobs.light_search import LightSearchJob
from greenband.seeds import TRAINING_SEEDS, VALIDATION_SEEDS
from greenband.sim.engine import Episode

_STEP_S = 1.0
_JITTER_S = 60.0  # so that a result does not fit the very seconds at which one route file's vehicles depart


@dataclass
class SearchState:
    search: Any  # has `best`
    finalists: list[Any]  # earlier values of `best`, and any other candidate that deserves a run in SUMO
    rounds: int = 0
    simulations: int = 0
    searching: bool = True
    delay_s: float = np.inf  # the median in the last round
    confirmed_s: list[float] = field(default_factory=list)  # the finalists' delays in SUMO


class LightSearch(ABC):
    """A `Task`. The best point half-way and at the end are finalists, since the fast engine may mislead a search."""

    def __init__(self, job: LightSearchJob[Any], search: Any, rivals: Sequence[Any] = ()) -> None:
        self.job, self.settings, self.state = job, job.settings, SearchState(search, list(rivals))

    @abstractmethod
    def play_round(self) -> list[float]:
        """Take the search one round on, and return the delay in each simulation."""

    @abstractmethod
    def write_product(self, candidate: Any, path: Path) -> None: ...

    def close(self) -> None:
        self.job.close()

    def exhausted(self) -> bool:
        return self.state.simulations >= self.settings.simulations

    def episode(self, world: int = 0) -> Episode:
        """This round's conditions. Candidates are compared fairly when all get those of the same `world`."""
        settings, scenario = self.settings, self.job.scenario
        random = np.random.default_rng([settings.seed, self.state.rounds, world])
        seed, window_s = TRAINING_SEEDS[random.integers(len(TRAINING_SEEDS))], None
        last_s = min(scenario.end_s, scenario.demand.last_departure_s)
        if settings.window_s and settings.window_s < last_s - scenario.begin_s:
            begin_s = scenario.begin_s + float(random.integers(int(last_s - scenario.begin_s - settings.window_s) + 1))
            window_s = begin_s, begin_s + settings.window_s
        return Episode(seed, settings.demand_scale, _JITTER_S, window_s)

    def step(self) -> dict[str, float]:
        state = self.state
        if state.searching:
            self._search_a_while()
        elif len(state.confirmed_s) < len(state.finalists):
            with tempfile.TemporaryDirectory() as folder:
                self.write_product(state.finalists[len(state.confirmed_s)], path := Path(folder, self.job.product))
                state.confirmed_s.append(self.job.cost(path, VALIDATION_SEEDS[: self.settings.validation_seeds]))
        searched = min(state.simulations / self.settings.simulations, 1) if state.searching else 1
        confirmed = len(state.confirmed_s) / max(len(state.finalists), 1)
        return {
            "progress": (9 * searched + confirmed) / 10,
            "cost": min(state.confirmed_s, default=state.delay_s),
            "steps": state.simulations,
            **({"delay_s": state.delay_s} if state.rounds else {}),
        }

    def _search_a_while(self) -> None:
        state, started, half = self.state, time.monotonic(), self.settings.simulations / 2
        while not self.exhausted():
            delays_s = self.play_round()
            if state.simulations < half <= state.simulations + len(delays_s):
                self.nominate(state.search.best)
            state.rounds, state.simulations = state.rounds + 1, state.simulations + len(delays_s)
            state.delay_s = float(np.median(delays_s))
            if time.monotonic() - started > _STEP_S:
                return
        self.nominate(state.search.best)
        state.searching = False

    def nominate(self, candidate: Any) -> None:
        if not any(np.array_equal(candidate, finalist) for finalist in self.state.finalists):
            self.state.finalists.append(candidate)

    def write(self, folder: Path) -> None:
        state = self.state
        best = state.finalists[np.argmin(state.confirmed_s)] if state.confirmed_s else state.search.best
        self.write_product(best, folder / self.job.product)

    def save(self, folder: Path) -> None:
        (folder / "search.pickle").write_bytes(pickle.dumps(self.state))

    def load(self, folder: Path) -> None:
        self.state = pickle.loads((folder / "search.pickle").read_bytes())
