"""The searches by name, and running one within a budget."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from greenband.policies.transit.builder import Chooser, RandomChooser
from greenband.scenarios.transit.task import Task
from greenband.search.transit.annealing import Annealing
from greenband.search.transit.evolution import Evolution
from greenband.search.transit.sampling import Sampling
from greenband.search.transit.search import Search

_FIRST_GUESS = 10_000  # evaluations that a budget of time buys, until the pace is known

# Each takes the task, random numbers, and a function that loads the policy.
METHODS: dict[str, Callable[[Task, np.random.Generator, Callable[[], Chooser]], Search]] = {
    "annealing": lambda task, rng, policy: Annealing(task, rng),
    "ea": lambda task, rng, policy: Evolution(task, rng),
    "nea": lambda task, rng, policy: Evolution(task, rng, policy()),
    "nea-random": lambda task, rng, policy: Evolution(task, rng, RandomChooser()),
    "lc-100": lambda task, rng, policy: Sampling(task, rng, policy()),
}


@dataclass
class Budget:
    """A search ends at whichever limit it meets first."""

    seconds: float = math.inf
    evaluations: float = math.inf
    spent_s: float = 0.0

    def progress(self, search: Search) -> float:
        return min(max(self.spent_s / self.seconds, search.evaluations / self.evaluations), 1.0)

    def spend(self, search: Search, clock: Callable[[], float], most_s: float = math.inf) -> None:
        """Advance the search until the budget is used up, or for about `most_s` seconds."""
        before_s, started_s = self.spent_s, clock()
        while (progress := self.progress(search)) < 1 and self.spent_s - before_s < most_s:
            planned = search.evaluations / progress if search.evaluations and progress else _FIRST_GUESS
            if self.seconds == math.inf:
                planned = self.evaluations
            search.advance(progress, int(min(max(round(planned), search.evaluations + 1), self.evaluations)))
            self.spent_s = before_s + clock() - started_s
