"""Tell a program's stages, which a controller may ask for, from the clearances between them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light, Phase
from greenband.sim.signals.letters import RED, RED_YELLOW, RIGHT, STOP, YELLOW, encode

MIN_GREEN_S = 5
WALKING_MPS = 1.07


@dataclass(frozen=True)
class Staging:
    stages: tuple[Phase, ...]  # the distinct greens, in the program's order
    visits: tuple[tuple[int, float], ...]  # one cycle of the program: stage and seconds; a stage may come twice
    clearances: dict[tuple[int, int], tuple[Phase, ...]]  # by stage before and after: the program's own phases between
    allowed: NDArray[np.bool_]  # [stage, stage] the second may follow the first
    start_s: float = 0.0  # from the start of the program's first phase to that of the first visit


def find_stages(light: Light) -> Staging:
    """The stages of any program but a NEMA one."""
    phases, start_s = _merge_repeats(light.program.phases)
    greens = _green_phases(phases, light.crossing_m)
    states = list(dict.fromkeys(greens.values()))
    stage_of = {index: states.index(state) for index, state in greens.items()}
    stages = [_strictest(state, [phases[index] for index in greens if greens[index] == state]) for state in states]
    clearances = {
        (stage, stage_of[path[-1]]): tuple(phases[index] for index in path[1:-1])
        for first, stage in stage_of.items()
        for path in _paths(phases, stage_of, (first,))
    }
    visits = tuple((stage, phases[index].duration_s) for index, stage in stage_of.items())
    start_s += sum(phase.duration_s for phase in phases[: min(greens)])
    return Staging(tuple(stages), visits, clearances, np.ones((len(states), len(states)), dtype=np.bool_), start_s)


def _merge_repeats(phases: tuple[Phase, ...]) -> tuple[list[Phase], float]:
    """Join successive phases of one state, also around the end of the cycle, which makes the first start early."""
    if any(phase.next for phase in phases):
        return list(phases), 0.0
    runs = [list(run) for _, run in groupby(phases, lambda phase: phase.state)]
    wrapped = runs.pop() if len(runs) > 1 and runs[0][0].state == runs[-1][0].state else []
    runs[0] += wrapped
    merged = [
        Phase(
            state=run[0].state,
            duration_s=sum(phase.duration_s for phase in run),
            min_s=sum(phase.min_s or 0 for phase in run),
            max_s=sum(p.max_s or p.duration_s for p in run) if any(phase.max_s for phase in run) else None,
        )
        for run in runs
    ]
    return merged, -sum(phase.duration_s for phase in wrapped)


def _green_phases(phases: list[Phase], crossing_m: NDArray[np.float64]) -> dict[int, str]:
    """The state to show for each phase that is a stage, by its index."""
    letters = encode(phase.state for phase in phases)
    right = RIGHT[letters]
    longest_s = np.array([max(phase.duration_s, phase.max_s or 0) for phase in phases])
    changing = np.isin(letters, (YELLOW, RED_YELLOW)) & (letters != YELLOW).any(axis=0)  # always yellow is flashing
    candidate = ~changing.any(axis=1) & (right > right.min(axis=0)).any(axis=1)

    # Vehicles keep their green while the last pedestrians finish crossing.
    before = np.roll(right, 1, axis=0)
    only_crossings_end = ((right == before) | ((right < before) & (crossing_m > 0))).all(axis=1)
    clearing_s = np.ceil(((right < before) * crossing_m).max(axis=1) / WALKING_MPS)
    candidate &= ~(only_crossings_end & (clearing_s > 0) & (longest_s <= np.maximum(clearing_s, MIN_GREEN_S)))

    # Of the brief states, take as few as give every signal its green, and every protected turn its own.
    chosen = candidate & (longest_s >= MIN_GREEN_S)
    ends_next = np.roll(right, -1, axis=0) == STOP
    while True:
        served = right[chosen].max(axis=0, initial=STOP)
        gains = ((right > served) & ((served == STOP) | (ends_next & candidate[:, None]))).sum(axis=1)
        if not gains.any():
            break
        chosen[np.lexsort((longest_s, gains, candidate & (gains > 0)))[-1]] = True
    # A signal's only green may fall within another's yellow.
    states = np.where(changing, np.uint8(RED), letters)
    return {int(index): states[index].tobytes().decode() for index in np.flatnonzero(chosen)} or {0: phases[0].state}


def _strictest(state: str, phases: list[Phase]) -> Phase:
    return replace(
        max(phases, key=lambda phase: phase.duration_s),
        state=state,
        min_s=max(phase.min_s or 0 for phase in phases),
        max_s=min((phase.max_s for phase in phases if phase.max_s), default=None),
    )


def _paths(phases: list[Phase], stage_of: dict[int, int], path: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The ways in which the program goes on from `path` to a stage."""
    for index in phases[path[-1]].next or [(path[-1] + 1) % len(phases)]:
        if index in stage_of:
            yield (*path, index)
        elif index not in path and 0 <= index < len(phases):
            yield from _paths(phases, stage_of, (*path, index))
