"""Agent slots, which equipped vehicles take as they enter and give up as they leave."""

import numpy as np

from greenband.envs.eco.records import Table
from greenband.envs.eco.tracking import Traffic
from greenband.jit import kernel


class Seats:
    """A slot is not used again in the second that frees it. A vehicle that finds none stays with its driver."""

    def __init__(self, count: int) -> None:
        self.alive, self.first, self.terminated = np.zeros((3, count), np.bool_)
        self.first[:] = True  # nothing of an earlier episode carries over
        self.car = np.zeros(count, np.int32)  # the row of the last vehicle in each slot
        self.engine_slot = np.zeros(count, np.int32)
        self._free, self._free_count = np.arange(count, dtype=np.int32)[::-1].copy(), count

    def begin_step(self) -> None:
        self.first[:] = self.terminated[:] = False

    def update(self, traffic: Traffic) -> None:
        arrays = self.alive, self.first, self.terminated, self.car, self.engine_slot, self._free
        self._free_count = _update(traffic.cars, traffic.order, traffic.left, *arrays, self._free_count)


@kernel
def _update(
    cars: Table,
    order: Table,
    left: Table,
    alive: Table,
    first: Table,
    terminated: Table,
    occupant: Table,
    engine_slot: Table,
    free: Table,
    free_count: int,
) -> int:
    for row in order:
        car = cars[row]
        if car.equipped and car.agent < 0:
            car.equipped = free_count > 0
            if free_count:
                free_count -= 1
                car.agent = free[free_count]
                alive[car.agent], first[car.agent], occupant[car.agent] = True, True, row
        if car.agent >= 0:
            engine_slot[car.agent] = car.slot
    for row in left:
        agent = cars[row].agent
        if agent >= 0:
            alive[agent], terminated[agent], free[free_count] = False, True, agent
            free_count += 1
    return free_count
