"""A light's fixed plan as requests to the signal machine, which makes the way into it and out of it safe."""

from bisect import bisect_right
from itertools import accumulate, chain, pairwise

from greenband.sim.signals.cycle import plan_turns
from greenband.sim.signals.timing import LightTiming


class FixedPlan:
    """Each green ends when the program's does, which keeps the cycle and the offset under longer clearances too."""

    def __init__(self, timing: LightTiming) -> None:
        staging, turns = timing.staging, plan_turns(timing, timing.staging.visits)
        self._stages = [stage for stage, _ in staging.visits]
        greens_s = [green_s for _, green_s in staging.visits]
        own = [staging.clearances.get(pair, ()) for pair in pairwise([*self._stages, self._stages[0]])]
        clearances_s = [sum(phase.duration_s for phase in phases) for phases in own]
        least_s = sum((turn.green.min_s or 0) + turn.clearance_s for turn in turns)
        if not staging.clearances or sum(greens_s + clearances_s) < least_s:  # it has no cycle that keeps the rules
            greens_s, clearances_s = [turn.green.duration_s for turn in turns], [turn.clearance_s for turn in turns]
        times_s = list(accumulate(chain(*zip(greens_s, clearances_s, strict=True))))
        self._ends_s, self._cycle_s = times_s[::2], times_s[-1]
        self._offset_s = timing.light.program.offset_s + staging.start_s

    def request(self, time_s: float, stage: int) -> int:
        """A light that is out of step catches up through the plan's order, so that it skips no stage."""
        due = bisect_right(self._ends_s, (time_s - self._offset_s) % self._cycle_s) % len(self._stages)
        for behind in range(len(self._stages)):
            if self._stages[due - behind] == stage:
                return self._stages[due - max(behind - 1, 0)]
        return self._stages[due]
