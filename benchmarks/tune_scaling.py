"""How much of the bare engine's rate a search keeps under Tune, with one worker and with two.

Usage, from the project's root on an idle machine: python benchmarks/tune_scaling.py [SCENARIO] [SIMULATIONS]

Rates under Tune come from the wall times of the run's own TensorBoard events, from the first round to the last. So
they leave out start-up and the confirmation in SUMO, and include everything between two rounds.
"""

import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import greenband
from greenband.platform.embedded import embedded_ray
from greenband.scenarios.load import load_scenario
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

WORLDS = 16


def bare_rate(source: str, cpus: int, simulations: int) -> float:
    with contextlib.closing(open_engine("fast", load_scenario(source), WORLDS, (), cpus)) as engine:
        ends_s = []
        for batch in range(1 + simulations // WORLDS):
            for world in range(WORLDS):
                engine.reset(world, Episode(batch))
            engine.finish()
            for world in range(WORLDS):
                engine.outcome(world)
            ends_s.append(time.perf_counter())
    return WORLDS * (len(ends_s) - 1) / (ends_s[-1] - ends_s[0])


def tuned_rate(experiment: str, **settings: object) -> float:
    """Steps a second over all trials. A search's step is a simulation."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        run = greenband.tune(experiment, out=Path(folder, "run"), seeds=1, finalists=1, **settings).folder
        rate = 0.0
        for trial in (run / "tensorboard").iterdir():
            events = EventAccumulator(str(trial)).Reload()
            times_s: dict[int, float] = {}
            for event in events.Scalars("progress"):
                times_s.setdefault(event.step, event.wall_time)
            first, last = min(times_s), max(times_s)
            rate += (last - first) / (times_s[last] - times_s[first])
    return rate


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
    return (cpu_ms(length=1001) - base_ms) / 1000, (cpu_ms(length=1, chains=51) - base_ms) / 50


def main(source: str = "grid", simulations: str = "480") -> None:
    search = {"scenario": source, "engine": "fast", "simulations": int(simulations), "validation_seeds": 1}
    print("cores  trials  bare engine/s  under Tune/s  ratio")
    with embedded_ray(cpus=2):
        for cpus, chains in ((1, 1), (2, 1), (2, 2)):
            bare = bare_rate(source, cpus, int(simulations) // 2)
            tuned = tuned_rate("timing-plan", cpus=cpus, chains=chains, population=WORLDS, **search)
            print(f"{cpus:5}  {chains:6}  {bare:13.1f}  {tuned:12.1f}  {tuned / bare:5.2f}", flush=True)
        print("The driver spends {:.1f} ms on a result and {:.0f} ms on a trial.".format(*driver_costs_ms()))


if __name__ == "__main__":
    main(*sys.argv[1:])
