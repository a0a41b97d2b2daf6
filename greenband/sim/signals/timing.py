"""One light's timing rules: its stages, how long each may last, and what shows between any two."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.network import Network
from greenband.sim.signals.clearances import Clearances, resco_clearances, safe_clearances
from greenband.sim.signals.letters import PERMITTED, RED, RED_YELLOW, RIGHT, STOP, YELLOW, encode
from greenband.sim.signals.nema import find_ring_pairs
from greenband.sim.signals.stages import MIN_GREEN_S, WALKING_MPS, Staging, find_stages

Timing = Literal["safe", "resco"]

UNLIMITED_S = 10**9
_RESCO_MIN_GREEN_S, _WALK_S, _MAX_GREEN_S, _MAX_RED_S = 7, 7, 60, 120


@dataclass(frozen=True)
class Change:
    """The way from one stage to another. Times count from its start."""

    letters: NDArray[np.uint8]  # [second, signal] shown until the new stage stands in full
    earliest_end_s: int  # of the new stage
    latest_end_s: int  # while traffic waits


@dataclass(frozen=True)
class LightTiming:
    light: Light
    staging: Staging
    clearances: Clearances
    letters: NDArray[np.uint8]  # [stage, signal]
    min_green_s: tuple[int, ...]  # [stage]
    max_green_s: tuple[int, ...]  # [stage]
    max_red_s: int

    def change(self, before: int, after: int) -> Change:
        """Start each signal as soon as those in conflict with it have cleared."""
        rules, old, new = self.clearances, self.letters[before], self.letters[after]
        was, will = RIGHT[old], RIGHT[new]
        ends = (was > STOP) & (will == STOP)
        while (trapping := rules.traps[ends & (was == PERMITTED)].any(axis=0) & (was > STOP) & ~ends).any():
            ends |= trapping  # oncoming traffic stops with the permitted turn, and starts again
        starts = (will > was) | (ends & (will > STOP))
        waits_s = rules.intergreen_s * (ends[:, None] | ((will < was)[:, None] & self.light.yields))
        ready_s = np.where(ends, rules.yellow_s + 1, 0) + rules.red_yellow_s * (ends | (was == STOP))

        end_s = rules.ends_s.get((before, after), self._walkers_first(waits_s[:, starts]))
        start_s = np.maximum(((waits_s > 0) * end_s[:, None] + waits_s).max(axis=0), ready_s + end_s)
        # A permitted turn must not get going before those to whom it gives way.
        gives_way = self.light.yields & np.outer((will == PERMITTED) & (ends | (was == STOP)), starts)
        while ((after_others_s := (gives_way * start_s).max(axis=1)) > start_s).any():
            start_s = np.maximum(start_s, after_others_s)
        red_s = (end_s + rules.yellow_s) * ends
        length_s = int(max(start_s[starts].max(initial=0), red_s.max()))

        second = np.arange(length_s)[:, None]
        held = np.where(ends | ((was == STOP) & (old != new) & (will == STOP)), RED, old)
        held = np.where((will > STOP) & (will < was) & ~ends & (second >= end_s), new, held)
        letters = np.select(
            [
                ends & (second < end_s),
                ends & (second < red_s),
                starts & (second >= start_s),
                starts & (ends | (was == STOP)) & (second >= start_s - rules.red_yellow_s),
            ],
            [old, np.uint8(YELLOW), new, np.uint8(RED_YELLOW)],
            held,
        ).astype(np.uint8)
        # The next change may start any signal at once, so this one's intergreens must have run out by then.
        cleared_s = int((end_s + rules.intergreen_s.max(axis=1))[ends | (will < was)].max(initial=0))
        earliest_s = max(length_s + self.min_green_s[after], cleared_s)
        first_green_s = int(start_s[starts].min(initial=length_s))
        return Change(letters, earliest_s, max(earliest_s, first_green_s + self.max_green_s[after]))

    def _walkers_first(self, waits_s: NDArray[np.int64]) -> NDArray[np.int64]:
        """When each signal ends: vehicles keep their green while pedestrians, who take longer, begin to clear."""
        walkers = self.light.crossing_m > 0
        vehicles_s, walkers_s = waits_s[~walkers].max(initial=0), waits_s[walkers].max(initial=0)
        return ~walkers * (max(walkers_s - vehicles_s, 0) if vehicles_s else 0)


def light_timing(network: Network, light: Light, timing: Timing) -> LightTiming:
    program = light.program
    staging = find_ring_pairs(program) if program.kind == "NEMA" else find_stages(light)
    letters = encode(stage.state for stage in staging.stages)
    if timing == "resco":
        shortest, longest = (_RESCO_MIN_GREEN_S,) * len(letters), (UNLIMITED_S,) * len(letters)
        return LightTiming(light, staging, resco_clearances(light), letters, shortest, longest, UNLIMITED_S)

    crossings_m = ((RIGHT[letters] > STOP) * light.crossing_m).max(axis=1)
    shortest = tuple(
        math.ceil(max(stage.min_s or 0, MIN_GREEN_S, _WALK_S + crossing_m / WALKING_MPS if crossing_m else 0))
        for stage, crossing_m in zip(staging.stages, crossings_m, strict=True)
    )
    longest = tuple(
        max(math.floor(stage.max_s or max(_MAX_GREEN_S, stage.duration_s)), least_s)
        for stage, least_s in zip(staging.stages, shortest, strict=True)
    )
    # The durations of a NEMA program's phases mean nothing.
    cycle_s = float(program.parameters.get("total-cycle-length", 0)) if program.kind == "NEMA" else program.cycle_s
    clearances = safe_clearances(network, light, staging)
    return LightTiming(light, staging, clearances, letters, shortest, longest, math.floor(max(_MAX_RED_S, cycle_s)))
