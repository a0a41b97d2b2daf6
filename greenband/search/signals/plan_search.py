"""The search for a fixed-time plan: pick a cycle, see which lights do better alone, then refine every time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from greenband.search.box import Box, Points, Search
from greenband.search.signals.arrivals import Arrivals
from greenband.search.signals.balancing import balance, balance_alone, coordinate
from greenband.search.signals.plan_space import PlanSpace

Refiner = Callable[[Box, int], Search]  # from a box and the number of simulations left

_CYCLE_RATIO = 1.1  # between two cycles that are tried
_STRETCHES = (1.0, 1.3, 1.7)
_OPENING_SHARE = 0.1  # of the simulations, for each step before the refinement
_MOST_SEEDS = 4
_SHORTER = 0.75  # of the best cycle
_SHORT_PLANS = 3


class PlanSearch:
    """See `Search`; the points are those of `space`. A `start` skips the opening, and no `refine` the rest."""

    def __init__(
        self, space: PlanSpace, arrivals: Arrivals, simulations: int, refine: Refiner | None, start: Points | None
    ) -> None:
        self.space, self._refine = space, refine
        self._left, self._step_simulations = simulations, simulations * _OPENING_SHARE
        self._inner: Search | None = None
        self.opening = True
        # Long cycles fill short links, and the fast engine misses some of the gridlock that follows in SUMO.
        self.short_cycle_plans: list[Points] = []
        self.best = existing_plan(space, space.rules.common_cycle) if start is None else start
        if start is not None:
            self._start_refining(start)
            return
        count = int(np.log(space.max_cycle_s / space.min_cycle_s) / np.log(_CYCLE_RATIO)) + 2
        cycles_s = np.unique(np.geomspace(space.min_cycle_s, space.max_cycle_s, count).round().astype(int)).tolist()
        common = [balance(space, arrivals, cycle_s) for cycle_s in cycles_s]
        common.append(coordinate(space, arrivals, existing_plan(space, common_cycle=True)))
        alone = [] if space.rules.common_cycle else [balance_alone(space, arrivals, each) for each in _STRETCHES]
        self._common_count, self._cycles_s = len(common), np.array([space.common_cycle_s(each) for each in common])
        self._compare([*common, *alone, self.best], self._choose_cycle)

    @property
    def finished(self) -> bool:
        return not self.opening and self._inner is None

    def ask(self) -> Points:
        if self._inner is None:
            return self._candidates
        return self._whole(self._inner.ask())

    def tell(self, costs: ArrayLike) -> None:
        values = np.asarray(costs, dtype=np.float64)
        self._left -= len(values)
        if self._inner is not None:
            self._inner.tell(values)
            self.best = self._whole(self._inner.best[None])[0]
            return
        self._costs.append(values)
        if len(self._costs) >= min(self._step_simulations // len(values), _MOST_SEEDS):
            mean_costs = np.mean(self._costs, axis=0)
            self.best = self._candidates[mean_costs.argmin()]
            self._then(mean_costs)

    def _compare(self, candidates: list[Points], then: Callable[[Points], None]) -> None:
        self._candidates, self._then = np.stack(candidates), then
        self._costs: list[Points] = []

    def _choose_cycle(self, costs: Points) -> None:
        common = costs[: self._common_count]
        shorter = self._cycles_s <= _SHORTER * self._cycles_s[common.argmin()]
        self.short_cycle_plans = [self._candidates[each] for each in common.argsort() if shorter[each]][:_SHORT_PLANS]
        self._try_alone(costs)

    def _try_alone(self, costs: Points) -> None:
        """Take each light in turn out of the best common cycle."""
        lights = self.space.coordinates
        if self.space.rules.common_cycle or not 1 < len(lights) < self._step_simulations:
            return self._start_refining(costs)
        common = self._candidates[costs[: self._common_count].argmin()]
        alone = self._candidates[self._common_count + costs[self._common_count :].argmin()]
        candidates = np.tile(common, (len(lights) + 1, 1))
        for candidate, at in zip(candidates[1:], lights, strict=True):
            candidate[at.alone : at.order.stop] = alone[at.alone : at.order.stop]
        self._rival = self.best
        return self._compare(list(candidates), self._combine)

    def _combine(self, costs: Points) -> None:
        """Take out all the lights that gained, or only those that gained most."""
        combined = [self._candidates[0], self._rival]
        gainers = [index for index in np.argsort(costs).tolist() if costs[index] < costs[0]]
        for count in {len(gainers), (len(gainers) + 1) // 2} - {0}:
            changes = self._candidates[gainers[:count]] - self._candidates[0]
            combined.append(self._candidates[0] + changes.sum(axis=0))
        self._compare([point.round(9) for point in combined], self._start_refining)

    def _start_refining(self, _: Points) -> None:
        box, self._places = self.space.box(self.best)
        self._inner = self._refine(box, self._left) if self._refine else None
        self.opening = False

    def _whole(self, parts: Points) -> Points:
        points = np.tile(self.best, (len(parts), 1))
        points[:, self._places] = parts
        return points


def existing_plan(space: PlanSpace, common_cycle: bool) -> Points:
    """The plan nearest to the lights' own that keeps the rules."""
    cycles_s = [cycle.own_s.sum() + cycle.clearance_s.sum() for cycle in space.cycles]
    point = space.point(max(cycles_s), [cycle.own_s for cycle in space.cycles], alone=not common_cycle)
    return space.with_starts(point, np.array([cycle.own_offset_s for cycle in space.cycles]))
