"""Following every vehicle through either engine, and keeping its account."""

import numpy as np

from greenband.envs.eco.records import CAR, Record, Table, road_table
from greenband.jit import inlined, kernel
from greenband.scenarios.eco.approach import HEADWAY_S, LENGTH_M
from greenband.scenarios.eco.roads import Roads
from greenband.sim.emissions import co2_gps, emission_table, idle_gps
from greenband.sim.engine import Engine
from greenband.sim.sensed import STOPPED_MPS

_LANE = np.dtype([("track", np.int32), ("line_m", np.float32)])
_TRACK_M = 20_000.0  # longer than any road, so that one number sorts by track and then by distance
_COLLISION_M = 0.2  # SUMO's own threshold for IDM


class Traffic:
    """`order` lists the rows of `cars` that are on the road: track by track, from the front."""

    def __init__(self, roads: Roads, models: tuple[str, ...]) -> None:
        self.roads, self.tables = road_table(roads.cases), np.stack([emission_table(model) for model in models])
        self.cars = cars = np.zeros(len(roads.arrivals), CAR)
        cars["road"], cars["agent"] = roads.case_of, -1
        cars["due_s"], cars["equipped"] = roads.arrivals["due_s"], roads.arrivals["equipped"]
        cars["desired_mps"] = roads.arrivals["speed_factor"] * self.roads["limit_mps"][roads.case_of]
        network = roads.scenario.network
        self._lanes = np.zeros(len(network.lanes), _LANE)
        for approach, beyond in zip(network.edges[::2], network.edges[1::2], strict=True):
            self._lanes["track"][approach.lanes] = self._lanes["track"][beyond.lanes] = approach.lanes
            self._lanes["line_m"][approach.lanes] = network.lanes[approach.lanes[0]].length_m
        self._listed, self._keys = np.zeros(len(cars), np.int32), np.zeros(len(cars))
        self.order = self.left = self._listed[:0]  # `left` are those that left in the last second
        self.remaining = len(cars)

    def follow(self, engine: Engine) -> None:
        """Take in the second that the engine has just simulated."""
        now_s, rows, known = int(engine.time_s[0]), engine.departure_rows(0), len(self.order)
        self._listed[:known] = self.order
        arrays = self._lanes, self.roads, self.tables, self.cars, self._listed, self._keys
        listed, driving = _follow(engine.vehicles[0], rows, now_s, known, *arrays)
        order = self._listed[self._keys[:listed].argsort(kind="stable")]
        self.order, self.left = order[:driving], order[driving:]
        self.remaining -= len(self.left)

    def check_gaps(self) -> None:
        _check_gaps(self.cars, self.order)


@inlined
def cycle_time_s(road: Record, time_s: float) -> float:
    """Time since a green began."""
    since_s = time_s - road.offset_s
    return since_s - road.cycle_s * np.floor(since_s / road.cycle_s)


@kernel
def _follow(
    vehicles: Table,
    rows: Table,
    now_s: int,
    listed: int,
    lanes: Table,
    roads: Table,
    tables: Table,
    cars: Table,
    order: Table,
    keys: Table,
) -> tuple[int, int]:
    driving = 0
    for slot in range(len(rows)):
        vehicle = vehicles[slot]
        if vehicle.lane < 0:
            continue
        driving += 1
        car, lane = cars[rows[slot]], lanes[vehicle.lane]
        road, distance_m = roads[car.road], lane.line_m - vehicle.position_m
        if car.seen_s:
            _drive(car, road, tables, vehicle.speed_mps)
            if lane.line_m == 0 and not car.crossed_s:
                car.crossed_s, car.ran_red = now_s, cycle_time_s(road, now_s - 1) >= road.green_s + road.yellow_s
        else:
            for model in range(len(tables)):  # it has idled since it was due
                car.co2_g[model] = idle_gps(tables[model]) * (now_s - 1 - car.due_s)
            order[listed] = rows[slot]
            listed += 1
        car.seen_s, car.slot, car.track = now_s, slot, lane.track
        car.distance_m, car.speed_mps = distance_m, vehicle.speed_mps
    for index in range(listed):
        car = cars[order[index]]
        keys[index] = car.track * _TRACK_M + car.distance_m
        if car.seen_s < now_s:
            keys[index] = np.inf
            _leave(car, roads[car.road], tables)
    return listed, driving


@inlined
def _drive(car: Record, road: Record, tables: Table, speed_mps: float) -> None:
    accel_mps2 = speed_mps - car.speed_mps
    for model in range(len(tables)):
        car.co2_g[model] += co2_gps(tables[model], speed_mps, accel_mps2, road.slope_deg)
    car.stops += (speed_mps < STOPPED_MPS) & (car.speed_mps >= STOPPED_MPS)
    car.jerk_mps3 += abs(accel_mps2 - car.accel_mps2)
    car.accel_mps2 = accel_mps2
    car.steps += 1


@inlined
def _leave(car: Record, road: Record, tables: Table) -> None:
    """The last few metres, which no engine shows, are charged at a steady speed."""
    last_s = min((road.exit_m + car.distance_m) / max(car.speed_mps, STOPPED_MPS), 1.0)
    car.left_s = car.seen_s - 1 + last_s
    for model in range(len(tables)):
        car.co2_g[model] += last_s * co2_gps(tables[model], car.speed_mps, 0.0, road.slope_deg)


@kernel
def _check_gaps(cars: Table, order: Table) -> None:
    for index in range(1, len(order)):
        leader, car = cars[order[index - 1]], cars[order[index]]
        if leader.track == car.track:
            gap_m = car.distance_m - leader.distance_m - LENGTH_M
            car.collided |= gap_m < _COLLISION_M
            car.close_steps += gap_m < HEADWAY_S * car.speed_mps - 0.01
