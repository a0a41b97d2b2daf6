"""Traffic lights and their programs."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Phase:
    state: str  # one of SUMO's letters per signal: G g s y Y u r o O
    duration_s: float
    min_s: float | None = None
    max_s: float | None = None
    next: tuple[int, ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)  # the rest, such as NEMA's name, yellow and red


@dataclass(frozen=True)
class Program:
    phases: tuple[Phase, ...]
    offset_s: float = 0.0  # the first phase starts at this clock time, modulo the cycle
    kind: str = "static"  # SUMO's type: static, actuated, delay_based or NEMA
    parameters: dict[str, str] = field(default_factory=dict)

    @property
    def cycle_s(self) -> float:
        return sum(phase.duration_s for phase in self.phases)

    def cycle(self) -> list[Phase]:
        """The phases that a static program repeats, following `next` where a phase has one."""
        order, index = [], 0
        while index not in order:
            order.append(index)
            index = next(iter(self.phases[index].next), (index + 1) % len(self.phases))
        return [self.phases[each] for each in order[order.index(index) :]]


@dataclass(frozen=True, eq=False)
class Light:
    """One controller, which may run several junctions. A signal is one position in its state string."""

    id: str
    program: Program  # the one that SUMO runs
    signals: range  # its part of the scenario's row of signals
    connections: tuple[tuple[int, ...], ...]  # [signal] the network's connections that it governs; may be none
    foes: NDArray[np.bool_]  # [signal, signal] their paths cross or merge
    yields: NDArray[np.bool_]  # [signal, signal] the first gives way to the second when both may go
    crossing_m: NDArray[np.float64]  # [signal] length of its pedestrian crossing; 0 for vehicles
