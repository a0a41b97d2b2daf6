"""Plans worked out from the traffic counts: greens in proportion to arrivals, and offsets that follow platoons."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from greenband.search.box import Points
from greenband.search.signals.arrivals import Arrivals
from greenband.search.signals.light_cycle import LightCycle
from greenband.search.signals.plan_space import PlanSpace

_SATURATION_VPH = 1800.0  # a lane's flow while a queue discharges
_DISPERSAL_S = 90.0  # a platoon has spread out after this long
_STARTS, _SWEEPS = 8, 60


def balance_as_printed(space: PlanSpace, arrivals: Arrivals) -> Points:
    """Each light keeps its cycle, all start together, and a stage's share of the green is that of the arrivals."""
    greens_s = []
    for cycle, flows_vph in zip(space.cycles, arrivals.flows_vph, strict=True):
        served_vph = _served_vph(cycle, flows_vph).sum(axis=1) + 1e-9
        greens_s.append(_shared_s(cycle, served_vph, cycle.own_s.sum()))
    return space.point(space.min_cycle_s, greens_s, alone=True)


def balance(space: PlanSpace, arrivals: Arrivals, cycle_s: int) -> Points:
    """A common cycle, in which each stage gets green in proportion to its busiest lane."""
    greens_s = [
        _shared_s(cycle, _loads(cycle, flows_vph), cycle_s - cycle.clearance_s.sum())
        for cycle, flows_vph in zip(space.cycles, arrivals.flows_vph, strict=True)
    ]
    return coordinate(space, arrivals, space.point(cycle_s, greens_s))


def balance_alone(space: PlanSpace, arrivals: Arrivals, stretch: float) -> Points:
    """Each light runs `stretch` times Webster's cycle for its own traffic."""
    greens_s = []
    for cycle, flows_vph in zip(space.cycles, arrivals.flows_vph, strict=True):
        loads, lost_s = _loads(cycle, flows_vph), cycle.clearance_s.sum()
        cycle_s = min(stretch * (1.5 * lost_s + 5) / max(1 - loads.sum(), 0.1), space.max_cycle_s)
        greens_s.append(np.maximum(loads / loads.sum() * (cycle_s - lost_s), cycle.least_s))
    return space.point(space.min_cycle_s, greens_s, alone=True)


def coordinate(space: PlanSpace, arrivals: Arrivals, point: Points) -> Points:
    """Set the offsets under a common cycle so that, as far as may be, platoons arrive in the midst of their greens.

    Each signal's green is taken as a sine wave over the cycle, which leaves a quadratic form in the lights' phases.
    """
    times_s, platoons = space.times_s(point), arrivals.platoons
    rate = 2 * np.pi / times_s[0][0]
    waves = []
    for cycle, (_, greens_s) in zip(space.cycles, times_s, strict=True):
        starts_s = np.cumsum(greens_s + cycle.clearance_s) - greens_s - cycle.clearance_s
        integrals = (np.exp(1j * rate * (starts_s + greens_s)) - np.exp(1j * rate * starts_s)) / (1j * rate)
        waves.append(integrals @ cycle.green / np.maximum(greens_s @ cycle.green, 1))
    first, wave = np.cumsum([0, *map(len, waves)]), np.concatenate(waves)
    leaving, wanted = (wave[first[platoons[f"{end}_light"]] + platoons[f"{end}_signal"]] for end in ("from", "to"))
    pulls = (
        platoons["flow_vph"] * leaving * np.exp((1j * rate - 1 / _DISPERSAL_S) * platoons["travel_s"]) * wanted.conj()
    )
    form = coo_array((pulls, (platoons["to_light"], platoons["from_light"])), shape=(len(waves), len(waves))).tocsr()
    form = form + form.conj().T
    inertia = abs(form).sum(axis=1)[:, None] / 2 + 1e-9
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random((len(waves), _STARTS)))
    for _ in range(_SWEEPS):
        phases = np.exp(1j * np.angle(form @ phases + inertia * phases))
    best = phases[:, (phases.conj() * (form @ phases)).real.sum(axis=0).argmax()]
    return space.with_starts(point, np.angle(best) / rate)


def _served_vph(cycle: LightCycle, flows_vph: NDArray[np.float64]) -> NDArray[np.float64]:
    """[turn, lane] A signal's traffic is divided among the turns in which it is green."""
    return (cycle.green / np.maximum(cycle.green.sum(axis=0), 1)) @ flows_vph.T


def _loads(cycle: LightCycle, flows_vph: NDArray[np.float64]) -> NDArray[np.float64]:
    """[turn] The least share of the time that each needs. A signal with several turns tops up the busiest."""
    loads = np.full(len(cycle.green), 1e-3)
    for signal in np.argsort(cycle.green.sum(axis=0), kind="stable"):
        turns = cycle.green[:, signal]
        # On a shared lane, it also waits behind those that can only go when it can.
        alongside = ~cycle.green[~turns].any(axis=0)
        needed = flows_vph[flows_vph[:, signal] > 0][:, alongside].sum(axis=1).max(initial=0) / _SATURATION_VPH
        if turns.any():
            loads[np.argmax(turns * (loads + 1e-6 * cycle.own_s))] += max(needed - loads[turns].sum(), 0)
    return loads


def _shared_s(cycle: LightCycle, weights: NDArray[np.float64], total_s: float) -> NDArray[np.float64]:
    """Divide `total_s` in proportion to `weights`, where no green falls below its minimum."""
    greens_s, short = cycle.least_s.astype(np.float64), np.zeros(len(weights), dtype=np.bool_)
    while not short.all():
        shares_s = weights / weights[~short].sum() * (total_s - cycle.least_s[short].sum())
        if (shares_s >= cycle.least_s)[~short].all():
            return np.where(short, greens_s, shares_s)
        short |= shares_s < cycle.least_s
    return greens_s
