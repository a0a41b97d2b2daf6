"""How much of the bare engine's rate a search keeps under Tune, with one worker and with two.

Usage, from the project's root: python benchmarks/tune_scaling.py [SCENARIO] [SIMULATIONS]

The span under Tune comes from the run's own TensorBoard events, from the first round to the last. So it leaves out
start-up and the confirmation in SUMO, and includes everything between two rounds. Rates are given by the wall clock,
which needs an idle machine, and by the CPU time of this process and all of Ray's.
"""

import io
import sys
import tempfile
import threading
import time
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path

import numpy as np
import psutil
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import greenband
from greenband.platform.embedded import embedded_ray
from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

WORLDS = 16


def bare_rates(source: str, cpus: int, simulations: int) -> np.ndarray:
    """Simulations a second, of wall time and of CPU time."""
    with closing(open_engine("fast", load_scenario(source), WORLDS, (), cpus)) as engine:
        ends_s = []
        for batch in range(1 + simulations // WORLDS):
            for world in range(WORLDS):
                engine.reset(world, Episode(batch))
            engine.finish()
            for world in range(WORLDS):
                engine.outcome(world)
            ends_s.append(np.array([time.perf_counter(), time.process_time()]))
    return WORLDS * (len(ends_s) - 1) / (ends_s[-1] - ends_s[0])


def log_cpu(log: list[tuple[float, float]], stop: threading.Event) -> None:
    """Note the clock and the CPU time of this process's family, less this thread's own."""
    used_s = {}
    while not stop.wait(0.25):
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with suppress(psutil.Error):
                used_s[process.pid] = sum(process.cpu_times()[:2])
        log.append((time.time(), sum(used_s.values()) - time.thread_time()))


def tuned_rates(**settings: object) -> np.ndarray:
    log: list[tuple[float, float]] = []
    stop = threading.Event()
    threading.Thread(target=log_cpu, args=(log, stop), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        run = greenband.tune("timing-plan", out=Path(folder, "run"), seeds=1, finalists=1, **settings).folder
        stop.set()
        curves = [simulations_by_time(trial) for trial in (run / "tensorboard").iterdir()]
    span_s = max(times_s[0] for times_s, _ in curves), min(times_s[-1] for times_s, _ in curves)  # all are searching
    done = sum(np.ptp(np.interp(span_s, *curve)) for curve in curves)
    return done / np.array([np.ptp(span_s), np.ptp(np.interp(span_s, *np.transpose(log)))])


def simulations_by_time(trial: Path) -> tuple[list[float], list[int]]:
    reached_s: dict[int, float] = {}
    for event in EventAccumulator(str(trial)).Reload().Scalars("progress"):
        reached_s.setdefault(event.step, event.wall_time)
    return list(reached_s.values()), list(reached_s)


def driver_costs_ms() -> tuple[float, float]:
    """The driver's CPU time for one more result, and for one more trial, of a task that does nothing."""

    def cpu_ms(**settings: object) -> float:
        with tempfile.TemporaryDirectory() as folder:
            experiment = Path(folder, "idle.yaml")
            experiment.write_text("job: tests.toy:ToyJob")
            started_s = time.process_time()
            greenband.tune(experiment, out=Path(folder, "run"), cpus=1, **settings)
            return 1000 * (time.process_time() - started_s)

    base_ms = cpu_ms(length=1)
    return (cpu_ms(length=501) - base_ms) / 500, (cpu_ms(length=1, chains=31) - base_ms) / 30


def main(source: str = "grid", simulations: str = "320") -> None:
    search = {"scenario": source, "engine": "fast", "simulations": int(simulations), "validation_seeds": 1}
    print("cores  workers  | by wall clock: bare, Tune, ratio | by CPU time: bare, Tune, ratio")
    with embedded_ray(cpus=2):
        for cpus, chains in ((1, 1), (2, 2)):
            bare = bare_rates(source, cpus, int(simulations) // 2)
            tuned = tuned_rates(cpus=cpus, chains=chains, population=WORLDS, **search)
            rates = (
                f"{alone:12.1f} {under:10.1f} {under / alone:8.2f}" for alone, under in zip(bare, tuned, strict=True)
            )
            print(f"{cpus:5}  {chains:7}", *rates, sep="  |", flush=True)
        print("The driver spends {:.1f} ms on a result and {:.0f} ms on a trial.".format(*driver_costs_ms()))


if __name__ == "__main__":
    main(*sys.argv[1:])
