"""Cyclic programs that keep the timing rules, for SUMO or a street controller to run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from greenband.scenarios.lights import Phase, Program
from greenband.sim.signals.clearances import Handover
from greenband.sim.signals.timing import LightTiming


@dataclass(frozen=True)
class Turn:
    """A stage's place in a cycle."""

    green: Phase  # with the least and the most that the rules allow
    clearance: tuple[Phase, ...]  # on to the next turn

    @property
    def clearance_s(self) -> int:
        return round(sum(phase.duration_s for phase in self.clearance))

    def longest_s(self, share: float) -> int:
        """The green, with this share of what it may last beyond its minimum."""
        least_s, most_s = self.green.min_s or 0, self.green.max_s or 0
        return math.floor(least_s + (most_s - least_s) * share)


def plan_turns(
    timing: LightTiming, visits: Sequence[tuple[int, float]], own_clearances: bool = False
) -> tuple[Turn, ...]:
    """A cycle through `visits`, each a stage and its seconds, such as the program's own `timing.staging.visits`.

    With `own_clearances`, those that the program has are kept even where the rules ask for more.
    """
    stages = [stage for stage, _ in visits]
    turns = []
    for index, (stage, duration_s) in enumerate(visits):
        arrival = timing.change(stages[index - 1], stage)
        least_s = arrival.earliest_end_s - len(arrival.letters)
        most_s = max(least_s, timing.max_green_s[stage])
        green = Phase(timing.staging.stages[stage].state, min(max(round(duration_s), least_s), most_s), least_s, most_s)
        turns.append(Turn(green, _clearance(timing, stage, stages[(index + 1) % len(stages)], own_clearances)))
    return tuple(turns)


def fixed_program(turns: Sequence[Turn], greens_s: Sequence[float], offset_s: float) -> Program:
    greens = [Phase(turn.green.state, green_s) for turn, green_s in zip(turns, greens_s, strict=True)]
    phases = [phase for turn, green in zip(turns, greens, strict=True) for phase in (green, *turn.clearance)]
    return Program(tuple(phases), offset_s)


def actuated_program(timing: LightTiming) -> Program:
    """The light's own sequence for SUMO's actuated controller, which ends each green within its bounds."""
    turns = plan_turns(timing, timing.staging.visits)
    share = stretch_share(turns, timing.max_red_s)
    phases: list[Phase] = []
    for turn in turns:
        most_s = turn.longest_s(share)
        phases += [replace(turn.green, duration_s=min(turn.green.duration_s, most_s), max_s=most_s), *turn.clearance]
    # Without a jam threshold, SUMO ignores the loop on any lane that is only partly green.
    return Program(tuple(phases), timing.light.program.offset_s, "actuated", {"jam-threshold": "5"})


def stretch_share(turns: Sequence[Turn], max_red_s: int) -> float:
    """How far all the greens may run on together without keeping anyone at red for too long."""
    spare_s = max_red_s - sum(turn.clearance_s + turn.longest_s(0) for turn in turns)
    stretch_s = sum(turn.longest_s(1) - turn.longest_s(0) for turn in turns)
    shortest_s = min(turn.longest_s(1) for turn in turns)
    return min(max(spare_s + shortest_s / 2, 0) / max(stretch_s, 1), 1)


def _clearance(timing: LightTiming, before: int, after: int, trusted: bool) -> tuple[Phase, ...]:
    """The program's own phases between two stages where they keep the rules, else the machine's."""
    own = timing.staging.clearances.get((before, after), ())
    own = tuple(Phase(phase.state, math.ceil(phase.duration_s)) for phase in own)
    if own and (trusted or _keeps_rules(timing, before, own, after)):
        return own
    states = (row.tobytes().decode() for row in timing.change(before, after).letters)
    return tuple(Phase(state, len(list(run))) for state, run in groupby(states))


def _keeps_rules(timing: LightTiming, before: int, between: Sequence[Phase], after: int) -> bool:
    rules, stages = timing.clearances, timing.staging.stages
    handover = Handover.of(stages[before], between, stages[after])
    stops = handover.stops | (handover.yellow_s > 0)
    binds = (rules.intergreen_s > 0) & (stops[:, None] | timing.light.yields)
    too_soon = handover.starts_s - handover.ends_s[:, None] < rules.intergreen_s
    return not (too_soon & binds).any() and bool((handover.yellow_s >= rules.yellow_s)[stops].all())
