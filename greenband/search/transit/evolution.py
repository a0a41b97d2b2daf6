"""The evolutionary algorithm of Nikolić and Teodorović (EA), and NEA, where a policy replaces routes."""

from typing import Any

import numpy as np

from greenband.envs.transit.site import Site
from greenband.policies.transit.builder import Chooser, RouteBuilder
from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.task import Task
from greenband.search.transit.mutators import mutate, offer
from greenband.search.transit.search import Search
from greenband.sim.transit.draft import copy_draft
from greenband.sim.transit.score import unpack_routes

_POPULATION = 10
_MUTATIONS_PER_KIND = 5  # of each member, between selections


class Evolution(Search):
    """Each member tries mutations and keeps those that do no harm; then better members tend to replace worse."""

    def __init__(self, task: Task, rng: np.random.Generator, chooser: Chooser | None = None) -> None:
        super().__init__(task, rng)
        self.restore({"members": [self.free_routes(self.draft_of(task.start))] * _POPULATION})
        self._builder = chooser and RouteBuilder(Site(task, self.problem), chooser, _POPULATION, rng)

    def advance(self, progress: float, planned: int) -> None:
        for _ in range(_MUTATIONS_PER_KIND if self._builder else 0):
            self._rebuild_routes(planned)
        for member in self._members:
            count = min(_MUTATIONS_PER_KIND * (1 if self._builder else 2), planned - self.evaluations)
            mutate(self.problem, member, self.change, count, self._builder is None)
            self.evaluations += count
        self._select()

    def _rebuild_routes(self, planned: int) -> None:
        members = self._members[: planned - self.evaluations]
        replaced = self.rng.integers(len(self.task.keep), self.task.routes, len(members)).tolist()
        networks = [unpack_routes(member.layout.stops, member.layout.lengths) for member in members]
        rests = [routes[:route] + routes[route + 1 :] for routes, route in zip(networks, replaced, strict=True)]
        assert self._builder
        for member, route, path in zip(members, replaced, self._builder.next_routes(rests), strict=True):
            self.change.paths[0, : len(path)] = path
            offer(self.problem, member, self.change, route, len(path))
        self.evaluations += len(members)

    def _select(self) -> None:
        costs = np.array([member.cost[0] for member in self._members])
        if np.ptp(costs) > 0:
            merit = (costs.max() - costs) / np.ptp(costs)
            survives = (self.rng.random(_POPULATION) > np.exp(-merit)) | (merit == 1)
            odds = merit * survives
            for index, parent in enumerate(self.rng.choice(_POPULATION, _POPULATION, p=odds / odds.sum())):
                if not survives[index]:
                    copy_draft(self._members[parent], self._members[index])

    def best(self) -> Routes:
        layout = min(self._members, key=lambda member: member.cost[0]).layout
        return unpack_routes(layout.stops, layout.lengths)

    def state(self) -> dict[str, Any]:
        return {"members": [self.free_routes(member) for member in self._members]}

    def restore(self, state: dict[str, Any]) -> None:
        self._members = [self.draft_of(routes) for routes in state["members"]]
