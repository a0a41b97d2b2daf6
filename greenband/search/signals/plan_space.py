"""Fixed-time plans as points of a unit box. Every point is a plan that keeps the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenband.errors import UserError
from greenband.scenarios.lights import Light, Program
from greenband.scenarios.network import Network
from greenband.search.box import Box, Points
from greenband.search.signals.light_cycle import LightCycle
from greenband.search.signals.settings import PlanRules
from greenband.sim.signals.timing import Timing, light_timing

_USUAL_MAX_CYCLE_S = 120
_CYCLE_STEP_S, _GREEN_STEP_S, _GREEN_STEP_SHARE, _OFFSET_STEP, _ORDER_STEP = 3.0, 1.5, 0.15, 0.12, 0.25


@dataclass(frozen=True)
class Coordinates:
    """Where one light lies in a point. Coordinate 0 is the common cycle."""

    alone: int  # 1 if it runs a cycle of its own, which is the sum of its greens and clearances
    offset: int  # as a share of its cycle: the middle of its first green, or the start if it runs alone
    greens: slice  # each from its minimum to its maximum; the common cycle scales them
    order: slice  # the turns after the first are sorted by these


class PlanSpace:
    def __init__(self, network: Network, lights: Sequence[Light], timing: Timing, rules: PlanRules) -> None:
        """Lights with a single stage are left out, and so are those that the rules would slow beyond all use."""
        timings = [light_timing(network, light, timing) for light in lights]
        timings = [each for each in timings if len(each.staging.stages) > 1]
        needs_s = {each.light.id: LightCycle(each, 0, rules.own_clearances).shortest_s for each in timings}
        self.left_alone = {
            light.id: f"light {light.id} would need a cycle of {needs_s[light.id]} s to keep the timing rules"
            for light in (each.light for each in timings if rules.max_cycle_s is None)
            if needs_s[light.id] > max(_USUAL_MAX_CYCLE_S, light.program.cycle_s)
        }
        timings = [each for each in timings if each.light.id not in self.left_alone]
        if not timings:
            cause = next(iter(self.left_alone.values()), "every light is locked or has a single green")
            raise UserError(f"there is nothing to time: {cause}")
        least_s = rules.min_green_s or 0
        self.rules, self.lights = rules, [each.light for each in timings]
        by_light = least_s if isinstance(least_s, dict) else {light.id: least_s for light in lights}
        self.cycles = [LightCycle(each, by_light.get(each.light.id, 0), rules.own_clearances) for each in timings]
        slowest = max(self.cycles, key=lambda cycle: cycle.shortest_s)
        self.min_cycle_s = max(rules.min_cycle_s or 0, slowest.shortest_s)
        self.max_cycle_s = rules.max_cycle_s or max(_USUAL_MAX_CYCLE_S, self.min_cycle_s)
        if slowest.shortest_s > self.max_cycle_s:
            needs = f"light {slowest.id} needs {slowest.shortest_s} s for its minimum greens and clearances"
            raise UserError(f"max_cycle_s={self.max_cycle_s} is too short: {needs}")
        if self.min_cycle_s > self.max_cycle_s:
            raise UserError(f"min_cycle_s={rules.min_cycle_s} is above max_cycle_s={rules.max_cycle_s}")
        self.coordinates, self.size = [], 1
        for turns in (len(cycle.own_order) for cycle in self.cycles):
            greens = slice(self.size + 2, self.size + 2 + turns)
            order = slice(greens.stop, greens.stop + (turns - 1 if rules.reorder and turns > 2 else 0))
            self.coordinates.append(Coordinates(self.size, self.size + 1, greens, order))
            self.size = order.stop

    def point(self, cycle_s: float, greens_s: Sequence[NDArray[np.float64]], alone: bool = False) -> Points:
        """The nearest plan with these greens, in the programs' own order and with no offsets."""
        point = np.zeros(self.size)
        point[0] = (cycle_s - self.min_cycle_s) / max(self.max_cycle_s - self.min_cycle_s, 1)
        for cycle, at, each_s in zip(self.cycles, self.coordinates, greens_s, strict=True):
            point[at.alone] = alone
            point[at.greens] = (each_s - cycle.least_s) / np.maximum(cycle.range_s, 1)
            point[at.order] = np.linspace(0.35, 0.65, at.order.stop - at.order.start)
        return self.with_starts(point.clip(0, 1), np.zeros(len(self.cycles)))

    def with_starts(self, point: Points, starts_s: NDArray[np.float64]) -> Points:
        """The same plan, with each light's first green starting at these clock times."""
        moved = point.copy()
        for at, (cycle_s, greens_s), start_s in zip(self.coordinates, self.times_s(point), starts_s, strict=True):
            moved[at.offset] = (start_s + (not point[at.alone]) * greens_s[0] / 2) / cycle_s % 1
        return moved

    def common_cycle_s(self, point: Points) -> int:
        return round(self.min_cycle_s + point[0] * (self.max_cycle_s - self.min_cycle_s))

    def times_s(self, point: Points) -> list[tuple[int, list[int]]]:
        """Each light's cycle and greens."""
        common_s, times_s = self.common_cycle_s(point), []
        for cycle, at in zip(self.cycles, self.coordinates, strict=True):
            wanted_s = (point[at.greens] * cycle.range_s).tolist()
            own_s = min(max(round(cycle.shortest_s + sum(wanted_s)), self.rules.min_cycle_s or 0), self.max_cycle_s)
            cycle_s = own_s if point[at.alone] else common_s
            times_s.append((cycle_s, cycle.greens_s(wanted_s, cycle_s)))
        return times_s

    def programs(self, point: Points) -> dict[str, Program]:
        programs, values = {}, point.tolist()
        for cycle, at, (cycle_s, greens_s) in zip(self.cycles, self.coordinates, self.times_s(point), strict=True):
            keys = values[at.order]
            order = (0, *(1 + np.argsort(keys, kind="stable")).tolist()) if keys else cycle.own_order
            offset_s = values[at.offset] * cycle_s - (not values[at.alone]) * greens_s[0] / 2
            programs[cycle.id] = cycle.program(greens_s, offset_s, order)
        return programs

    def box(self, start: Points) -> tuple[Box, NDArray[np.intp]]:
        """A box around `start`, of the coordinates that make a difference there, and their places in a point."""
        steps, groups = np.zeros(self.size), np.full(self.size, len(self.cycles))
        periodic = np.zeros(self.size, dtype=np.bool_)
        coordinated = sum(not start[at.alone] for at in self.coordinates)
        if coordinated and self.max_cycle_s > self.min_cycle_s:
            steps[0] = _CYCLE_STEP_S / (self.max_cycle_s - self.min_cycle_s)
        for index, (cycle, at) in enumerate(zip(self.cycles, self.coordinates, strict=True)):
            groups[at.alone : at.order.stop], periodic[at.offset] = index, True
            steps[at.offset] = _OFFSET_STEP * (not start[at.alone])
            steps_s = _GREEN_STEP_S + _GREEN_STEP_SHARE * start[at.greens] * cycle.range_s
            steps[at.greens] = (cycle.range_s > 0) * steps_s / np.maximum(cycle.range_s, 1)
            steps[at.order] = _ORDER_STEP
        places = np.flatnonzero(steps) if steps.any() else np.arange(1)
        return Box(start[places], steps[places], periodic[places], groups[places]), places
