"""A NEMA program for SUMO to run without coordination, within the timing rules. It skips arrows that nobody calls."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Phase, Program
from greenband.sim.signals.cycle import Turn, stretch_share
from greenband.sim.signals.letters import RIGHT, STOP, encode
from greenband.sim.signals.nema import ring_sides
from greenband.sim.signals.timing import LightTiming

_LEAST_GAP_S = 2.0  # a phase that was coordinated may have none, and would never be extended


def free_rings(timing: LightTiming) -> Program:
    own = timing.light.program
    by_name = {phase.attributes.get("name"): phase for phase in own.phases}
    sides = [[names for names in side if names] for side in zip(ring_sides(own, 0), ring_sides(own, 1), strict=True)]
    turns = {name: _turn(timing, by_name[name]) for side in sides for names in side for name in names}

    def length_s(names: list[str], share: float) -> int:
        return sum(turns[name].longest_s(share) + turns[name].clearance_s for name in names)

    longer = [max(side, key=lambda names: length_s(names, 1)) for side in sides if side]
    share = stretch_share([turns[name] for names in longer for name in names], timing.max_red_s)
    greens = {name: replace(turn.green, max_s=turn.longest_s(share)) for name, turn in turns.items()}
    # When one ring's green runs out at a barrier, SUMO cuts the other's short, even within its minimum.
    for side in sides:
        for names, (*leading, last) in zip(side, side[::-1], strict=True):
            held, needed_s = greens[names[-1]], length_s(leading, share) + turns[last].longest_s(0)
            greens[names[-1]] = replace(held, max_s=max(held.max_s or 0, needed_s))

    # No detector sees a pedestrian. And a ring that backed up instead of crossing a barrier would make a yellow trap.
    recalled = {name for name in greens if timing.light.crossing_m[_rights(greens[name]) > STOP].any()}
    recalled |= {names[-1] for side in sides for names in side}
    free = {"coordinate-mode": "false", "minRecall": ",".join(sorted(recalled)), "maxRecall": ""}
    phases = tuple(greens.get(phase.attributes.get("name", ""), phase) for phase in own.phases)
    return replace(own, phases=phases, parameters=own.parameters | free)


def _turn(timing: LightTiming, phase: Phase) -> Turn:
    """A phase may last as long, and as briefly, as any stage that it is part of."""
    rules, rights = timing.clearances, _rights(phase)
    stages = np.flatnonzero((RIGHT[timing.letters] >= rights).all(axis=1))
    yellow_s = rules.yellow_s[rights > STOP].max(initial=0)
    clearance_s = rules.intergreen_s[rights > STOP].max(initial=yellow_s)
    gap_s = max(float(phase.attributes.get("vehext", 0)), _LEAST_GAP_S)
    green = replace(
        phase,
        min_s=min(timing.min_green_s[stage] for stage in stages),
        max_s=max(timing.max_green_s[stage] for stage in stages),
        attributes=phase.attributes
        | {"yellow": str(yellow_s), "red": str(clearance_s - yellow_s), "vehext": str(gap_s)},
    )
    return Turn(green, (Phase("", clearance_s),))


def _rights(phase: Phase) -> NDArray[np.uint8]:
    return RIGHT[encode([phase.state])[0]]
