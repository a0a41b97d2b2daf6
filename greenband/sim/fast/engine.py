"""The fast engine behind the engine interface."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from greenband.errors import UserError
from greenband.scenarios.lights import Light
from greenband.scenarios.scenario import Scenario
from greenband.sim.engine import Episode
from greenband.sim.fast import types
from greenband.sim.fast.episodes import draw_trips, load_programs, read_trips
from greenband.sim.fast.lights import FIXED_LETTERS
from greenband.sim.fast.model import model_of
from greenband.sim.fast.step import simulate
from greenband.sim.fast.types import FAR, Data
from greenband.sim.outcome import Outcome, approach_edges

_UPDATES_WORTH_A_THREAD = 5_000  # waking one takes about as long as a thousand


class FastEngine:
    """See `Engine`. Worlds share nothing that changes, so neither the batch nor the threads affect a result."""

    def __init__(self, scenario: Scenario, worlds: int, controlled: Sequence[Light], cpus: int) -> None:
        self.scenario, self.worlds = scenario, worlds
        self._model = model_of(scenario)
        self._approaches = approach_edges(scenario)
        self._pool = ThreadPoolExecutor(cpus)
        self._cpus = min(cpus, worlds)
        controlled_ids = {light.id for light in controlled}
        self._uncontrolled = {i: light for i, light in enumerate(scenario.lights) if light.id not in controlled_ids}
        self._controlled = np.zeros(scenario.signal_count, dtype=np.bool_)
        self._controlled[[signal for light in controlled for signal in light.signals]] = True
        self._no_commands = np.zeros((worlds, 0), np.float32)
        lanes, signals, lights = len(self._model.lanes), scenario.signal_count, len(scenario.lights)
        self._data = Data(
            world=np.zeros((worlds, 1), dtype=types.WORLD),
            vehicles=np.zeros((worlds, 0), dtype=types.VEHICLE),
            driving=np.zeros((worlds, 0), dtype=np.uint32),
            lanes=np.zeros((worlds, lanes), dtype=types.LANE_STATE),
            edges=np.zeros((worlds, len(scenario.network.edges)), dtype=types.EDGE_STATE),
            busy=np.zeros((worlds, self._model.lanes["junction"].max() + 1), dtype=np.uint64),
            trips=np.zeros((worlds, 0), dtype=types.TRIP_STATE),
            backlog=np.zeros((worlds, len(scenario.network.edges)), dtype=np.int32),
            gates=np.zeros((worlds, lanes), dtype=np.uint32),
            letters=np.tile(np.frombuffer(("r" * signals + FIXED_LETTERS).encode(), dtype=np.uint8), (worlds, 1)),
            lights=np.zeros((worlds, lights), dtype=types.LIGHT_STATE),
            phase_s=np.zeros((worlds, lights, 0)),
            phase_letters=np.zeros((worlds, 0, signals), dtype=np.uint8),
            yielders=np.zeros((worlds, 0), dtype=types.YIELDER),
            chosen=np.zeros((worlds, 0), dtype=np.uint32),
        )
        state = self._data.world[:, 0]
        self.time_s, self.done, self.slots_used = state["time_s"], state["done"], state["slots_used"]
        self.vehicles, self.backlog = self._data.vehicles, self._data.backlog
        self.done[:] = True

    @property
    def vehicle_updates(self) -> int:
        """Vehicles moved by one step, summed over the worlds' current episodes."""
        return int(self._data.world["updates"].sum())

    def reset(self, world: int, episode: Episode) -> None:
        programs = {i: episode.programs.get(light.id, light.program) for i, light in self._uncontrolled.items()}
        for index, program in programs.items():
            if program.kind != "static":
                light = self.scenario.lights[index].id
                raise UserError(f"the fast engine cannot run the {program.kind} program of {light}; use engine=sumo")
        trips = draw_trips(self.scenario, self._model, episode)
        self._make_room(len(trips), max((len(program.phases) for program in programs.values()), default=0))
        data, state = self._data, self._data.world[world, 0]
        begin_s, end_s = episode.window_s or (self.scenario.begin_s, self.scenario.end_s)
        data.trips[world, : len(trips)] = trips
        data.vehicles["lane"][world, : state["slots_used"]] = -1
        data.vehicles["position_m"][world, 0] = FAR  # slot 0 leads every lane, from far ahead
        for array in (data.world, data.lanes, data.edges, data.busy, data.backlog):
            array[world].view(np.uint8).fill(0)
        state["begin_s"], state["time_s"], state["end_s"], state["switch_s"] = begin_s, begin_s, end_s, -FAR
        state["trips"], state["next_trip"], state["slots_used"] = len(trips) - 1, 1, 1
        load_programs(data, world, self.scenario, programs, begin_s)

    def advance(self, lights: NDArray[np.uint8], accelerations: NDArray[np.float32] | None = None) -> None:
        if lights.shape[::2] != (self.worlds, self.scenario.signal_count):
            raise ValueError(f"lights must be [world, second, signal], not {lights.shape}")
        seconds = lights.shape[1]
        worth_threads = self._cpus > 1 and seconds * self.slots_used.sum() > _UPDATES_WORTH_A_THREAD * self._cpus
        commands = self._no_commands
        if accelerations is not None:
            used = self.slots_used.max()
            commands = np.where(self.vehicles["lane"][:, :used] < 0, np.nan, accelerations[:, :used]).astype(np.float32)
        self._simulate(np.ascontiguousarray(lights), seconds, self._cpus if worth_threads else 1, commands)

    def departure_rows(self, world: int) -> NDArray[np.int32]:
        trips = self.vehicles["trip"][world, : self.slots_used[world]]
        return self._data.trips["departure"][world][trips].view(np.int32)

    def finish(self) -> None:
        seconds = math.ceil((self._data.world["end_s"][:, 0] - self.time_s).max())
        no_lights = np.zeros((self.worlds, 0, 0), dtype=np.uint8)
        self._simulate(no_lights, seconds, self.worlds if self._cpus > 1 else 1, self._no_commands)

    def outcome(self, world: int) -> Outcome:
        self.done[world] = True
        passed = np.bincount(self._model.lanes["edge"], weights=self._data.lanes["passed"][world])
        throughput = {light: int(passed[edges].sum()) for light, edges in self._approaches.items()}
        gridlock = bool(self._data.world["gridlock"][world, 0])
        return Outcome(read_trips(self._model, self._data, world), throughput, gridlock)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _simulate(self, lights: NDArray[np.uint8], seconds: int, parts: int, commands: types.Table) -> None:
        def run(part: int) -> None:
            first, end = part * self.worlds // parts, (part + 1) * self.worlds // parts
            simulate(self._model, self._data, first, end, seconds, lights, self._controlled, commands)

        if parts == 1:
            run(0)
        else:
            list(self._pool.map(run, range(parts)))

    def _make_room(self, trips: int, phases: int) -> None:
        """Grow the arrays whose size depends on the episode."""
        data = self._data
        if trips > data.trips.shape[1]:
            size = trips + trips // 4
            names = ("vehicles", "driving", "trips", "yielders", "chosen")
            grown = {name: _grown(getattr(data, name), 1, size) for name in names}
            grown["vehicles"]["lane"][:, data.trips.shape[1] :] = -1
            data = data._replace(**grown)
        if phases > data.phase_s.shape[2]:
            data = data._replace(phase_s=_grown(data.phase_s, 2, phases))
            data = data._replace(phase_letters=_grown(data.phase_letters, 1, phases))
        self._data, self.vehicles = data, data.vehicles


def _grown(array: types.Table, axis: int, size: int) -> types.Table:
    grown = np.zeros((*array.shape[:axis], size, *array.shape[axis + 1 :]), dtype=array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown
