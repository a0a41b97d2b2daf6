"""A light's fixed plan as requests to the signal machine, which makes the way into it and out of it safe."""

from itertools import accumulate, chain, pairwise

from greenband.sim.signals.cycle import plan_turns
from greenband.sim.signals.timing import LightTiming

_PATIENCE = 0.3  # waiting for the plan holds up the cross street, so catching up is preferred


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
        self._spans_s = [green_s + clearances_s[turn - 1] for turn, green_s in enumerate(greens_s)]
        self._offset_s = timing.light.program.offset_s + staging.start_s

    def request(self, time_s: float, stage: int, may_stay: bool) -> int:
        """A light that is out of step skips no stage. It waits if it is a little early, and else catches up."""
        left_s = [(self._offset_s + end_s - time_s) % self._cycle_s or self._cycle_s for end_s in self._ends_s]
        turns = [turn for turn, planned in enumerate(self._stages) if planned == stage]
        if not turns:
            return self._stages[left_s.index(min(left_s))]
        turn = min(turns, key=lambda turn: min(left_s[turn] - self._spans_s[turn], self._cycle_s - left_s[turn]))
        early_s, late_s = left_s[turn] - self._spans_s[turn], self._cycle_s - left_s[turn]
        return stage if may_stay and early_s < late_s * _PATIENCE else self._stages[(turn + 1) % len(self._stages)]
