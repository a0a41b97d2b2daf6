"""LC-100: the policy alone builds networks, and the cheapest is taken."""

import math
from typing import Any

import numpy as np

from greenband.envs.transit.site import Site
from greenband.policies.transit.builder import Chooser, RouteBuilder
from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.task import Task
from greenband.search.transit.search import Search

_BATCH = 10


class Sampling(Search):
    """A sample that breaks a rule is mended before it is scored, so that the result is always feasible."""

    def __init__(self, task: Task, rng: np.random.Generator, chooser: Chooser) -> None:
        super().__init__(task, rng)
        self._builder = RouteBuilder(Site(task, self.problem), chooser, _BATCH, rng)
        self._building: list[Routes] = []
        self._best, self._cost = self.free_routes(self.draft_of(task.start)), math.inf  # in case time runs out first

    def advance(self, progress: float, planned: int) -> None:
        self._building = self._building or [
            list(self.task.keep) for _ in range(min(_BATCH, planned - self.evaluations))
        ]
        for routes, route in zip(self._building, self._builder.next_routes(self._building), strict=True):
            routes.append(route)
        if len(self._building[0]) == self.task.routes:
            for routes in self._building:
                draft = self.draft_of(routes[len(self.task.keep) :])
                self._cost, self._best = min((self._cost, self._best), (draft.cost[0], self.free_routes(draft)))
            self.evaluations += len(self._building)
            self._building = []

    def best(self) -> Routes:
        return self.task.keep + self._best

    def state(self) -> dict[str, Any]:
        return {"best": self._best, "cost": self._cost}

    def restore(self, state: dict[str, Any]) -> None:
        self._best, self._cost = state["best"], state["cost"]
