"""Yellow and intergreen times for each signal and pair of signals: the program's own, else ITE's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light, Phase
from greenband.scenarios.network import Network
from greenband.sim.signals.formulas import ite_red_s, ite_yellow_s
from greenband.sim.signals.letters import PERMITTED, RED_YELLOW, RIGHT, STOP, YELLOW, encode
from greenband.sim.signals.stages import WALKING_MPS, Staging

MIN_YELLOW_S = 3


@dataclass(frozen=True)
class Clearances:
    yellow_s: NDArray[np.int64]  # [signal]
    red_yellow_s: NDArray[np.int64]  # [signal] shown before its green
    intergreen_s: NDArray[np.int64]  # [signal, signal] from the end of the first's green to the start of the second's
    traps: NDArray[np.bool_]  # [signal, signal] the first, when permitted, may not end while the second stays green
    ends_s: dict[tuple[int, int], NDArray[np.int64]]  # between these stages the program staggers its signals' ends


@dataclass(frozen=True)
class Handover:
    """What each signal does between two stages, in seconds from the end of the first. NaN where it does not."""

    stops: NDArray[np.bool_]  # green in the first stage and not in the second
    ends_s: NDArray[np.float64]  # loses right of way
    starts_s: NDArray[np.float64]  # gains right of way
    yellow_s: NDArray[np.float64]
    red_yellow_s: NDArray[np.float64]
    traps: NDArray[np.bool_]  # [signal, signal] the first ends from permitted while the second stays green

    @classmethod
    def of(cls, before: Phase, between: Sequence[Phase], after: Phase) -> "Handover":
        letters = encode(phase.state for phase in (before, *between, after))
        durations_s = np.array([phase.duration_s for phase in between])
        times_s = np.concatenate([[0.0], durations_s.cumsum()])[:, None]
        old, new = RIGHT[letters[:-1]], RIGHT[letters[1:]]
        return cls(
            stops=(old[0] > STOP) & (new[-1] == STOP),
            ends_s=np.fmax.reduce(np.where(new < old, times_s, np.nan)),
            starts_s=np.fmin.reduce(np.where(new > old, times_s, np.nan)),
            yellow_s=durations_s @ (letters[1:-1] == YELLOW),
            red_yellow_s=durations_s @ (letters[1:-1] == RED_YELLOW),
            traps=((old == PERMITTED) & (new == STOP)).T @ ((old > STOP) & (new > STOP)),
        )


def resco_clearances(light: Light) -> Clearances:
    """Every new green waits for the end of a 3 s yellow, and no longer."""
    count = len(light.signals)
    yellow_s = np.full(count, MIN_YELLOW_S)
    return Clearances(yellow_s, np.zeros_like(yellow_s), np.tile(yellow_s, (count, 1)), np.zeros_like(light.foes), {})


def safe_clearances(network: Network, light: Light, staging: Staging) -> Clearances:
    count = len(light.signals)
    own_yellow_s, red_yellow_s, own_red_s = np.zeros(count), np.zeros(count), np.zeros((count, count))
    own_traps, ends_s = np.zeros_like(light.foes), {}
    for (before, after), between in staging.clearances.items():
        handover = Handover.of(staging.stages[before], between, staging.stages[after])
        own_yellow_s = np.maximum(own_yellow_s, handover.yellow_s)
        red_yellow_s = np.maximum(red_yellow_s, handover.red_yellow_s)
        own_red_s = np.fmax(own_red_s, handover.starts_s - (handover.ends_s + handover.yellow_s)[:, None])
        own_traps |= handover.traps
        if before != after and (handover.ends_s[handover.stops] > 0).any():
            ends_s[before, after] = _whole(np.where(handover.stops, handover.ends_s, 0))
    for phase in light.program.phases if light.program.kind == "NEMA" else ():
        green = RIGHT[encode([phase.state])[0]] > STOP
        own_yellow_s = np.maximum(own_yellow_s, green * float(phase.attributes.get("yellow", 0)))
        own_red_s = np.maximum(own_red_s, green[:, None] * float(phase.attributes.get("red", 0)))

    vehicles, walking_s = light.crossing_m == 0, light.crossing_m / WALKING_MPS
    vehicle_yellow_s = np.maximum(np.where(own_yellow_s > 0, own_yellow_s, ite_yellow_s(network, light)), MIN_YELLOW_S)
    yellow_s = _whole(np.where(vehicles, vehicle_yellow_s, own_yellow_s))
    formula_red_s = np.where(vehicles[:, None], ite_red_s(network, light), walking_s[:, None]) * light.foes
    red_s = _whole(np.where(own_red_s > 0, own_red_s, formula_red_s))

    # Signals that the program keeps apart may conflict in ways that the network does not show.
    green = RIGHT[encode(phase.state for phase in (*light.program.phases, *staging.stages))] > STOP
    conflicts = light.foes | ~(green.T @ green)
    np.fill_diagonal(conflicts, False)
    traps = light.yields & np.outer(vehicles, vehicles) & ~own_traps
    return Clearances(yellow_s, _whole(red_yellow_s), (yellow_s[:, None] + red_s) * conflicts, traps, ends_s)


def _whole(times_s: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.ceil(times_s.round(6)).astype(np.int64)
