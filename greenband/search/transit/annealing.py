"""Simulated annealing that sets its own temperature and its own mix of moves, so that it needs no tuning per city."""

import math
from typing import Any

import numpy as np

from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.task import Task
from greenband.search.transit.moves import MOVE_COUNT
from greenband.search.transit.search import Search
from greenband.search.transit.walk import CLIMBED, EVALUATED, TRAVELLED, TRIED, walk
from greenband.sim.transit.score import unpack_routes

_MOST_CLIMBING = 0.12
_EVEN_SHARE = 0.3  # of the moves, spread over all kinds whatever their record
_QUENCH_FROM = 0.99
_STRETCHES = 500
_LONGEST_STRETCH = 5000


class Annealing(Search):
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        super().__init__(task, rng)
        self._draft = self.draft_of(task.start)
        self._best = self._draft.layout.stops.copy(), self._draft.layout.lengths.copy(), self._draft.cost.copy()
        self._places = task.routes * self.problem.max_stops
        self._temperature = 0.01 * float(self._draft.cost[0]) / self._places
        self._recent = np.zeros((MOVE_COUNT, 4))

    def advance(self, progress: float, planned: int) -> None:
        count = min(max(planned // _STRETCHES, 20), _LONGEST_STRETCH, planned - self.evaluations)
        moves = self.rng.choice(MOVE_COUNT, count, p=self._mix())
        tally = np.zeros_like(self._recent)
        temperature = self._temperature if progress < _QUENCH_FROM else 0.0
        walk(self.problem, self._draft, self.change, moves, temperature, self._best, tally)
        self.evaluations += max(int(tally[:, EVALUATED].sum()), 1)
        self._recent = 0.98 * self._recent + tally

        # Steer the share of changes that go uphill along a falling curve, which starts lower when time is short.
        start = min(_MOST_CLIMBING, 0.01 * math.sqrt(planned / self._places))
        wanted = start * ((1 - progress) ** 1.3 + 0.002)
        climbing = tally[:, CLIMBED].sum() / max(tally[:, EVALUATED].sum(), 1)
        self._temperature = min(self._temperature * math.exp(0.1 * max(1 - climbing / wanted, -3)), 1.0)

    def _mix(self) -> np.ndarray:
        """Favour the kinds of move that have lately moved the cost furthest, up or down."""
        reach = np.sqrt(self._recent[:, TRAVELLED] / (self._recent[:, TRIED] + 1)) + 1e-30
        return _EVEN_SHARE / MOVE_COUNT + (1 - _EVEN_SHARE) * reach / reach.sum()

    def best(self) -> Routes:
        return unpack_routes(*self._best[:2])

    def state(self) -> dict[str, Any]:
        return {"current": self.free_routes(self._draft), "best": self.best(), "temperature": self._temperature}

    def restore(self, state: dict[str, Any]) -> None:
        best = self.draft_of(state["best"][len(self.task.keep) :])
        self._best = best.layout.stops, best.layout.lengths, best.cost
        self._draft, self._temperature = self.draft_of(state["current"]), state["temperature"]
