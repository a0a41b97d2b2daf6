"""SUMO behind the engine interface."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from greenband.scenarios.lights import Light
from greenband.scenarios.programs import write_programs
from greenband.scenarios.scenario import Scenario
from greenband.sim.engine import Episode
from greenband.sim.outcome import Outcome
from greenband.sim.sensed import GRIDLOCK_S, SENSED
from greenband.sim.sumo.outputs import output_options, read_outcome
from greenband.sim.sumo.process import SumoProcess

_QUIET = ["--no-step-log", "--no-warnings", "--duration-log.disable"]
_NO_TELEPORTING = ["--time-to-teleport=-1", "--time-to-teleport.highways=0", "--time-to-teleport.disconnected=-1"]


class SumoEngine:
    """See `Engine`. No more than `cpus` worlds simulate at a time."""

    world_class = "greenband.sim.sumo.world:World"
    host: ClassVar[type] = SumoProcess  # what holds each world

    def __init__(self, scenario: Scenario, worlds: int, controlled: Sequence[Light], cpus: int) -> None:
        self.scenario, self.worlds, self._cpus = scenario, worlds, cpus
        network = scenario.network
        self.time_s = np.zeros(worlds)
        self.done = np.ones(worlds, dtype=np.bool_)
        self.vehicles = np.zeros((worlds, 0), dtype=SENSED)
        self.slots_used = np.zeros(worlds, dtype=np.int32)
        self.backlog = np.zeros((worlds, len(network.edges)), dtype=np.int32)
        self._end_s = np.zeros(worlds)
        self._outcomes: dict[int, Outcome] = {}

        self._folder = Path(tempfile.mkdtemp(prefix="greenband-"))
        self._config = scenario.files.write(self._folder)
        self._processes: list[SumoProcess] = []
        self._release = weakref.finalize(self, _release, self._processes, self._folder)
        names = [lane.id for lane in network.lanes], [edge.id for edge in network.edges]
        lights = {light.id: slice(light.signals.start, light.signals.stop) for light in controlled}
        for world in range(worlds):
            self._world_folder(world).mkdir()
            log = self._world_folder(world) / "errors.log"
            self._processes.append(self.host(self.world_class, self._folder, log, *names, lights, GRIDLOCK_S))

    def reset(self, world: int, episode: Episode) -> None:
        files, folder = self.scenario.files, self._world_folder(world)
        begin_s, end_s = episode.window_s or (self.scenario.begin_s, self.scenario.end_s)
        options = ["-c", self._config.name, f"--seed={episode.seed}", f"--begin={begin_s}", f"--end={end_s}"]
        options += [f"--scale={episode.demand_scale * float(files.options.get('scale', 1))}"]
        if episode.departure_jitter_s:
            options += [f"--random-depart-offset={episode.departure_jitter_s}"]
        self._processes[world].receive()  # an earlier reset may still be reading the programs
        if episode.programs:
            write_programs(folder / "episode=programs.xml", episode.programs, program_id="greenband-episode")
            additionals = [*files.without_switches(episode.programs, folder), f"{folder.name}/episode=programs.xml"]
            options += [f"--additional-files={','.join(additionals)}"]
        self._processes[world].send("reset", [*options, *_QUIET, *_NO_TELEPORTING, *output_options(folder)], end_s)
        self._outcomes.pop(world, None)
        self._end_s[world] = end_s
        self._show(world, (begin_s, [[]] * len(SENSED), {}))

    def advance(self, lights: NDArray[np.uint8], accelerations: NDArray[np.float32] | None = None) -> None:
        running = np.flatnonzero(~self.done).tolist()
        for turn, world in enumerate(running + [None] * self._cpus):
            if turn >= self._cpus:
                self._show(oldest := running[turn - self._cpus], self._processes[oldest].receive())
            if world is not None:
                commands = [] if accelerations is None else accelerations[world, : self.slots_used[world]].tolist()
                self._processes[world].send("advance", [second.tobytes() for second in lights[world]], commands)

    def departure_rows(self, world: int) -> NDArray[np.int32]:
        self._processes[world].send("numbers")
        return np.array(self._processes[world].receive(), np.int32)

    def finish(self) -> None:
        def run(world: int) -> Any:
            self._processes[world].send("finish")
            return self._processes[world].receive()

        running = np.flatnonzero(~self.done).tolist()
        pool = ThreadPoolExecutor(self._cpus)
        try:
            for world, readings in zip(running, pool.map(run, running), strict=True):
                self._show(world, readings)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long run

    def outcome(self, world: int) -> Outcome:
        if world not in self._outcomes:
            self._processes[world].send("close")
            gridlock = self._processes[world].receive()
            self._outcomes[world] = read_outcome(self._world_folder(world), self.scenario, gridlock)
            self.done[world] = True
        return self._outcomes[world]

    def close(self) -> None:
        self._release()

    def _world_folder(self, world: int) -> Path:
        return self._folder / f"world={world}"  # no file of the scenario has such a name

    def _show(self, world: int, readings: Any) -> None:
        self.time_s[world], columns, backlog = readings
        self.done[world] = self.time_s[world] >= self._end_s[world]
        self.slots_used[world] = count = len(columns[0])
        if count > self.vehicles.shape[1]:
            self.vehicles = np.concatenate([self.vehicles, np.zeros((self.worlds, count), dtype=SENSED)], axis=1)
            self.vehicles["lane"][:, -count:] = -1
        for (name, _), column in zip(SENSED, columns, strict=True):
            self.vehicles[name][world, :count] = column
        self.vehicles["lane"][world, count:] = -1
        self.backlog[world] = 0
        self.backlog[world, list(backlog)] = list(backlog.values())


def _release(processes: list[SumoProcess], folder: Path) -> None:
    for process in processes:
        process.close()
    shutil.rmtree(folder, ignore_errors=True)
