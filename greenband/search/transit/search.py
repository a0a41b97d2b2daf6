"""What every search for a network shares."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from greenband.scenarios.transit.city import Routes
from greenband.scenarios.transit.feasibility import require_possible
from greenband.scenarios.transit.task import Task
from greenband.search.transit.start import feasible_network
from greenband.sim.transit.draft import Draft, new_draft
from greenband.sim.transit.layout import new_change
from greenband.sim.transit.problem import compile_task
from greenband.sim.transit.score import unpack_routes


class Search(ABC):
    """It holds a feasible network from the start, and improves it in short stretches of work."""

    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        require_possible(task)
        self.task, self.rng = task, rng
        self.problem = compile_task(task)
        self.change = new_change(self.problem)
        self.evaluations = 0

    @abstractmethod
    def advance(self, progress: float, planned: int) -> None:
        """Do a small share of about `planned` evaluations in all, without exceeding them. Progress runs up to 1."""

    @abstractmethod
    def best(self) -> Routes:
        """The best network so far, kept lines first."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """What `restore` needs, as JSON."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from there, with this search's own random numbers."""

    def draft_of(self, routes: Routes) -> Draft:
        """The feasible network nearest to the kept lines and these others."""
        return new_draft(self.problem, *feasible_network(self.task, self.problem, routes, self.rng))

    def free_routes(self, draft: Draft) -> Routes:
        return unpack_routes(draft.layout.stops, draft.layout.lengths)[len(self.task.keep) :]
