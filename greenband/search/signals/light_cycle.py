"""One light's cycle: the times that a plan may choose, and the program that they make."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from greenband.counting import counted
from greenband.errors import UserError
from greenband.scenarios.lights import Program
from greenband.sim.signals.cycle import Turn, fixed_program, plan_turns
from greenband.sim.signals.letters import RIGHT, STOP
from greenband.sim.signals.timing import LightTiming

_LONGEST_GREEN_S = 120  # bounds the search where the timing rules set no maximum


class LightCycle:
    """Arrays and lists run over the turns, in the program's own order."""

    def __init__(self, timing: LightTiming, min_green_s: int | list[int], own_clearances: bool) -> None:
        self.id, self._timing, self._own_clearances = timing.light.id, timing, own_clearances
        self._visits = timing.staging.visits
        self.own_order = tuple(range(len(self._visits)))
        self._turns = {self.own_order: plan_turns(timing, self._visits, own_clearances)}
        turns = self._turns[self.own_order]
        if isinstance(min_green_s, list) and len(min_green_s) != len(turns):
            raise UserError(f"min_green_s: light {self.id} has {counted(len(turns), 'green')}, not {len(min_green_s)}")
        self.least_s = np.maximum([int(turn.green.min_s or 0) for turn in turns], min_green_s)
        most_s = np.minimum([turn.green.max_s or 0 for turn in turns], _LONGEST_GREEN_S)
        self.range_s = np.maximum(most_s - self.least_s, 0)
        self.own_s = np.array([turn.green.duration_s for turn in turns])
        self.clearance_s = np.array([turn.clearance_s for turn in turns])
        self.shortest_s = int(self.least_s.sum() + self.clearance_s.sum())
        self.green = RIGHT[timing.letters[[stage for stage, _ in self._visits]]] > STOP  # [turn, signal]
        self.own_offset_s = timing.light.program.offset_s + timing.staging.start_s

    def greens_s(self, wanted_s: Sequence[float], cycle_s: int) -> list[int]:
        """Share out what a cycle has beyond the minimums, in proportion to `wanted_s` and within the maximums.

        A cycle that is longer than all the maximums together stretches them.
        """
        spare_s, ranges_s = cycle_s - self.shortest_s, self.range_s.tolist()
        if spare_s > sum(ranges_s):
            ranges_s = [spare_s if range_s or not any(ranges_s) else 0 for range_s in ranges_s]
        weights = [max(each, 1e-3) for each in wanted_s]
        extras_s, left_s, weight_left = [0.0] * len(weights), float(spare_s), sum(weights)
        for turn in sorted(self.own_order, key=lambda turn: ranges_s[turn] / weights[turn]):
            extras_s[turn] = min(left_s * weights[turn] / weight_left, ranges_s[turn])
            left_s, weight_left = left_s - extras_s[turn], weight_left - weights[turn]
        ends_s = pairwise(int(end_s + 0.500001) for end_s in accumulate(extras_s, initial=0.0))
        return [least_s + end - start for least_s, (start, end) in zip(self.least_s.tolist(), ends_s, strict=True)]

    def program(self, greens_s: list[int], offset_s: float, order: tuple[int, ...]) -> Program:
        """The first green starts at the clock time `offset_s`. An `order` that does not fit is ignored."""
        turns = self._turns[self.own_order]
        cycle_s = sum(greens_s) + int(self.clearance_s.sum())
        if order != self.own_order and (moved := self._reordered(order)):
            moved_s = [max(greens_s[own], int(turn.green.min_s or 0)) for own, turn in zip(order, moved, strict=True)]
            slack_s = [green_s - int(self.least_s[own]) for green_s, own in zip(moved_s, order, strict=True)]
            payer = slack_s.index(max(slack_s))  # the longest green makes up for the new clearances
            moved_s[payer] += cycle_s - sum(moved_s) - sum(turn.clearance_s for turn in moved)
            least_s = max(self.least_s[order[payer]], moved[payer].green.min_s or 0)
            if least_s <= moved_s[payer] <= max(moved[payer].green.max_s or 0, greens_s[order[payer]]):
                turns, greens_s = moved, moved_s
        return fixed_program(turns, greens_s, round(offset_s) % cycle_s)

    def _reordered(self, order: tuple[int, ...]) -> tuple[Turn, ...]:
        if order not in self._turns:
            visits = [self._visits[turn] for turn in order]
            stages = [stage for stage, _ in visits]
            allowed = self._timing.staging.allowed[stages, np.roll(stages, -1)].all()
            self._turns[order] = plan_turns(self._timing, visits, self._own_clearances) if allowed else ()
        return self._turns[order]
