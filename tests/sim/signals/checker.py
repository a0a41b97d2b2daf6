"""Checks a light's states, one string a second, against the timing rules. It shares no code with the machine."""

import math
from itertools import groupby, pairwise, product

import numpy as np


def runs(flags):
    """Start and end of each stretch in which `flags` holds."""
    return np.flatnonzero(np.diff(np.concatenate([[0], flags, [0]]))).reshape(-1, 2).tolist()


def table(states):
    """[second, signal] SUMO's `Y`, a yellow that has priority, is a yellow like any other."""
    return np.array([list(state.replace("Y", "y")) for state in states])


def is_green(letters):
    return (letters == "G") | (letters == "g")


def own_seconds(program):
    """Three cycles of the program, so that the middle one has a past and a future."""
    phases = [phase for phase in program.phases if not phase.next or len(phase.next) > 1 or phase.next == (0,)]
    return table([phase.state for phase in phases for _ in range(math.ceil(phase.duration_s))] * 3)


def check_basics(light, states, stages, timing):
    """Yellow, clearance, minimum green, and which greens show together."""
    shown, nema = table(states), light.program.kind == "NEMA"
    own = table(stages) if nema else own_seconds(light.program)
    green, own_green = is_green(shown).astype(float), is_green(own).astype(float)
    assert not ((green.T @ green > 0) & (own_green.T @ own_green == 0)).any(), "greens that the program keeps apart"

    for signal in range(shown.shape[1]):
        walkers = timing == "safe" and light.crossing_m[signal] > 0
        yellow_s = 0 if walkers else 3
        if timing == "safe":
            own_yellows_s = [end - start for start, end in runs(own[:, signal] == "y")]
            stated_s = [p.attributes["yellow"] for p in light.program.phases if nema and p.state[signal] in "Gg"]
            yellow_s = max(yellow_s, min(own_yellows_s, default=0), *map(float, stated_s))
        least_s = 7 + light.crossing_m[signal] / 1.07 if walkers else {"safe": 5, "resco": 7}[timing]
        for start, end in runs(green[:, signal])[1:-1]:
            assert end - start >= least_s, f"short green of signal {signal} at {start}"
            assert (shown[end : end + math.ceil(yellow_s), signal] == "y").all(), f"short yellow at {end}"

    own_red_s = red_clearances(own, stages) if timing == "safe" and not nema else {}
    for (first, second), red_s in red_clearances(shown).items():
        if light.foes[first, second] and first != second:
            least_s = own_red_s.get((first, second), 0)
            if timing == "safe" and least_s <= 0:
                least_s = light.crossing_m[first] / 1.07 or 1
            assert red_s >= least_s, f"{red_s} s of clearance from signal {first} to {second}"


def red_clearances(letters, stages=()):
    """The least time from the end of one signal's yellow to another's green, unless one of `stages` lies between."""
    green, least = is_green(letters), {}
    staged = np.cumsum([0, *("".join(row) in stages for row in letters)])
    clear_at = np.full(letters.shape[1], -1)
    for second in np.flatnonzero((letters[1:] != letters[:-1]).any(axis=1)) + 1:
        going = green[second] | (letters[second] == "y")
        clear_at[~going & (green[second - 1] | (letters[second - 1] == "y"))] = second
        protected = (letters[second] == "G") & (letters[second - 1] == "g")
        starting = np.flatnonzero((green[second] & ~green[second - 1]) | protected)
        for pair in product(np.flatnonzero(~green[second] & (going | (clear_at >= 0))), starting):
            if going[pair[0]]:
                least[pair] = -1
            elif staged[second] == staged[clear_at[pair[0]]]:
                least[pair] = min(least.get(pair, math.inf), second - clear_at[pair[0]])
    return least


def yellow_traps(light, letters):
    """Pairs of a permitted turn that ends and a stream, to which it yields, that stays green."""
    green, vehicles = is_green(letters), light.crossing_m == 0
    ends = ((letters[:-1] == "g") & ~green[1:]).astype(float)
    return (ends.T @ (green[:-1] & green[1:]) > 0) & light.yields & np.outer(vehicles, vehicles)


def own_bounds_s(program, state):
    """The least and the most that the program gives a state."""
    phases = list(program.phases)
    while phases[0].state == phases[-1].state and len({phase.state for phase in phases}) > 1:
        phases.insert(0, phases.pop())
    stretches = [list(run) for key, run in groupby(phases, lambda phase: phase.state) if key == state]
    if program.kind == "NEMA":
        parts = [p for p in phases if all(b == "G" for a, b in zip(p.state, state, strict=True) if a == "G")]
        return min(part.min_s for part in parts), max(part.max_s for part in parts)
    least_s = min(sum(phase.min_s or 0 for phase in run) for run in stretches)
    most_s = max(
        sum(p.max_s or p.duration_s for p in run) if run[0].max_s else max(60, sum(p.duration_s for p in run))
        for run in stretches
    )
    return least_s, most_s


def check_safe_rules(light, states, stages, stopped, reading_s):
    """Yellow traps, minimum and maximum green, and maximum red. `stopped` is the truth for every second."""
    shown, program = table(states), light.program
    own_traps = np.zeros_like(light.foes) if program.kind == "NEMA" else yellow_traps(light, own_seconds(program))
    assert not (yellow_traps(light, shown) & ~own_traps).any(), "a yellow trap"

    servable = is_green(table(stages)).any(axis=0)
    waiting = ~is_green(shown) & (shown != "y") & servable & (stopped | (light.crossing_m > 0))
    max_red_s = max(120, 0 if program.kind == "NEMA" else program.cycle_s)
    for signal in range(shown.shape[1]):
        for start, end in runs(waiting[:, signal]):
            assert end - start <= max_red_s, f"signal {signal} waits from {start} to {end}"

    for start, end in runs(np.isin(states, stages) & (np.roll(states, 1) == states))[1:-1]:
        if program.kind != "NEMA" and end - start >= 5 and len(stages) > 1:
            assert end - start + 1 >= own_bounds_s(program, states[start])[0], f"short stage at {start}"

    changes = [0, *(second for second in range(1, len(states)) if states[second] != states[second - 1])]
    for start, end in pairwise(changes):
        if states[start] in stages and end - start > 15:  # a brief one may be part of a clearance
            most_s = max(own_bounds_s(program, states[start])[1], 7 + light.crossing_m.max() / 1.07 + 1)
            overdue = waiting[start + math.ceil(most_s) : end]
            longest_s = max((b - a for column in overdue.T for a, b in runs(column)), default=0)
            assert longest_s <= reading_s + 1, f"green from {start} to {end} against waiting traffic"
