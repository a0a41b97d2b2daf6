"""The one function that turns either engine's vehicles into detector readings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from greenband.jit import inlined, kernel
from greenband.scenarios.lights import Light
from greenband.sim.detectors.zones import EXIT, INSIDE, UPSTREAM, find_zones
from greenband.sim.engine import Engine
from greenband.sim.sensed import STOPPED_MPS

QUEUED_MPS = 2.0
FRONT_M = 12.0  # a queued vehicle this near the stop line is first or second in line
ENTRY_M = 30.0  # a queue this near the start of an exit leaves no room for a platoon
ARRIVALS_S = (0, 2, 4, 7, 11, 16)  # a moving vehicle is split between the two times that its arrival lies between

APPROACH_READINGS = (
    "queued",
    "queued_at_front",
    *(f"arriving_in_{seconds}s" for seconds in ARRIVALS_S),
    "slowed",  # the moving vehicles' shortfall from the speed limit, 0 to 1 each
    "upstream_moving",  # behind another light
    "upstream_queued",
    "stopped",
    "front_standing_s",  # of the vehicle at the front that moved last; 0 if there is none
    "near_third",  # vehicles in each third of the range
    "middle_third",
    "far_third",
)
QUEUED, AT_FRONT, ARRIVING = range(3)
SLOWED, UPSTREAM_MOVING, UPSTREAM_QUEUED, STOPPED, FRONT_STANDING_S, THIRDS = range(8, 14)
EXIT_QUEUED, EXIT_FULL, EXIT_VEHICLES = range(3)  # the second runs from 0 to 1 as the queue's tail nears the junction
INSIDE_QUEUED, INSIDE_FLOW = range(2)  # the latter in vehicles a second


class Detectors:
    def __init__(self, engine: Engine, lights: Sequence[Light], range_m: float) -> None:
        network, worlds = engine.scenario.network, engine.worlds
        self.zones = zones = find_zones(network, lights, range_m)
        self.approaches = np.zeros((worlds, len(zones.approach_lanes), len(APPROACH_READINGS)), np.float32)
        self.exits = np.zeros((worlds, len(zones.exit_lanes), 3), np.float32)
        self.inside = np.zeros((worlds, len(zones.movements), 2), np.float32)
        self.stopped = np.zeros((worlds, engine.scenario.signal_count), np.bool_)  # a vehicle stands before it
        self._engine, self._range_m = engine, range_m
        self._limits_mps = np.array([lane.speed_mps for lane in network.lanes], np.float32)

    def read(self) -> None:
        zones, engine = self.zones, self._engine
        readings = self.approaches, self.exits, self.inside, self.stopped
        for array in readings:
            array.fill(0)
        layout = zones.covers, zones.first_cover, zones.movements, self._limits_mps, self._range_m
        _read(engine.vehicles, engine.slots_used, *layout, *readings)


@kernel
def _read(
    vehicles: NDArray[np.void],
    slots_used: NDArray[np.int32],
    covers: NDArray[np.void],
    first_cover: NDArray[np.int32],
    movements: NDArray[np.void],
    limits_mps: NDArray[np.float32],
    range_m: float,
    approaches: NDArray[np.float32],
    exits: NDArray[np.float32],
    inside: NDArray[np.float32],
    stopped: NDArray[np.bool_],
) -> None:
    for world in range(len(vehicles)):
        for slot in range(slots_used[world]):
            vehicle = vehicles[world, slot]
            lane, position_m, speed_mps = vehicle["lane"], vehicle["position_m"], vehicle["speed_mps"]
            if lane < 0:
                continue
            queued = speed_mps < QUEUED_MPS
            for index in range(first_cover[lane], first_cover[lane + 1]):
                cover = covers[index]
                kind, zone, weight = cover["kind"], cover["zone"], cover["weight"]
                if kind == EXIT:
                    past_m = cover["offset_m"] + position_m
                    exits[world, zone, EXIT_VEHICLES] += weight * (past_m <= range_m)
                    if queued and past_m <= range_m:
                        exits[world, zone, EXIT_QUEUED] += weight
                        fullness = weight * min(1.0, 1.5 - past_m / ENTRY_M)
                        exits[world, zone, EXIT_FULL] = max(exits[world, zone, EXIT_FULL], fullness)
                elif kind == INSIDE:
                    inside[world, zone, INSIDE_QUEUED] += queued
                    inside[world, zone, INSIDE_FLOW] += weight * speed_mps
                elif cover["offset_m"] - position_m <= range_m:
                    distance_m = max(cover["offset_m"] - position_m, 0.0)
                    if kind == UPSTREAM:
                        approaches[world, zone, UPSTREAM_QUEUED if queued else UPSTREAM_MOVING] += weight
                        continue
                    approaches[world, zone, THIRDS + min(int(3 * distance_m / range_m), 2)] += weight
                    if queued:
                        _count_queued(approaches[world, zone], weight, distance_m, speed_mps, vehicle["standing_s"])
                    else:
                        _count_moving(approaches[world, zone], weight, distance_m, speed_mps, limits_mps[lane])
        for movement in movements:
            stopped[world, movement["signal"]] |= approaches[world, movement["approach"], STOPPED] > 0


@inlined
def _count_queued(
    reading: NDArray[np.float32], weight: float, distance_m: float, speed_mps: float, standing_s: float
) -> None:
    reading[QUEUED] += weight
    if speed_mps < STOPPED_MPS:
        reading[STOPPED] += weight
    if distance_m < FRONT_M:
        reading[FRONT_STANDING_S] = min(reading[FRONT_STANDING_S], standing_s) if reading[AT_FRONT] else standing_s
        reading[AT_FRONT] += weight


@inlined
def _count_moving(
    reading: NDArray[np.float32], weight: float, distance_m: float, speed_mps: float, limit_mps: float
) -> None:
    reading[SLOWED] += weight * max(0.0, 1 - speed_mps / limit_mps)
    arrival_s = min(2 * distance_m / (speed_mps + max(speed_mps, limit_mps)), ARRIVALS_S[-1])  # given a green
    later = 1
    while ARRIVALS_S[later] < arrival_s:
        later += 1
    lateness = (arrival_s - ARRIVALS_S[later - 1]) / (ARRIVALS_S[later] - ARRIVALS_S[later - 1])
    reading[ARRIVING + later - 1] += weight * (1 - lateness)
    reading[ARRIVING + later] += weight * lateness
