"""NEMA's two rings and barriers as stages, with a mask on their order."""

from itertools import product

import numpy as np

from greenband.scenarios.lights import Phase, Program
from greenband.sim.signals.stages import Staging

_PRECEDENCE = "rsgG"


def find_ring_pairs(program: Program) -> Staging:
    """A stage is one phase from each ring, on the same side of the barriers. There, a ring only moves forward."""
    by_name = {phase.attributes.get("name"): phase for phase in program.phases}
    places: dict[str, tuple[int, int, int]] = {}  # by state: side, and position in each ring
    stages: list[Phase] = []
    visits: list[tuple[int, float]] = []
    for side, names in enumerate(zip(ring_sides(program, 0), ring_sides(program, 1), strict=True)):
        first, second = ([by_name[name] for name in each] for each in (names[0] or names[1], names[1] or names[0]))
        for i, j in product(range(len(first)), range(len(second))):
            pair = _pair(first[i], second[j])
            if pair.state not in places:
                places[pair.state] = side, i, j
                stages.append(pair)
            if min(max(i, j), len(first) - 1) == i and min(max(i, j), len(second) - 1) == j:  # the rings in step
                visits.append((list(places).index(pair.state), pair.duration_s))
    sides, *positions = np.array(list(places.values())).T
    forward = np.all([position[:, None] <= position for position in positions], axis=0)
    allowed = (sides[:, None] != sides) | forward | (np.ptp(sides) == 0)
    return Staging(tuple(stages), tuple(visits), {}, allowed)


def ring_sides(program: Program, ring: int) -> list[list[str]]:
    """A ring's phases up to the coordinated one, and those up to the other barrier. Phase 0 marks an empty place."""

    def listed(key: str) -> list[str]:
        return program.parameters.get(key, "").replace(",", " ").split()

    names = listed(f"ring{ring + 1}")
    ends = [barrier[ring] for barrier in map(listed, ("barrier2Phases", "coordinatePhases")) if barrier][:1]
    ends += listed("barrierPhases")[ring : ring + 1]
    main, other = (names.index(end) + 1 for end in ends)
    around = names[other:] + names[:other]
    split = (main - other) % len(names)
    return [[name for name in side if name != "0"] for side in (around[:split], around[split:])]


def _pair(first: Phase, second: Phase) -> Phase:
    longest_s = min(phase.max_s or phase.duration_s for phase in (first, second))
    return Phase(
        state="".join(max(both, key=_PRECEDENCE.find) for both in zip(first.state, second.state, strict=True)),
        duration_s=longest_s,
        min_s=max(first.min_s or 0, second.min_s or 0),
        max_s=longest_s,
    )
