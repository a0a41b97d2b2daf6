"""Vehicle steps per CPU second: training for eco-driving, against stepping the same scenario through libsumo.

usage: python benchmarks/eco_speed.py

Training is a short run with the default settings, and counts sampling, learning and polishing. libsumo reads every
vehicle and commands the equipped ones each second, and learns nothing. Start-up is left out of both.
"""

import tempfile
import time
from contextlib import closing
from unittest.mock import patch

import psutil

from greenband.envs.eco.training import TrainingRoads
from greenband.jobs.eco import EcoJob, ResidualSettings
from greenband.platform.embedded import embedded_ray
from greenband.policies.eco.glosa import Glosa

STEPS = 2_600_000  # a tenth of the default
WARM_UP_S, TIMED_S = 100, 200


def cpu_s():
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def stepping_rate(job, engine):
    roads = TrainingRoads(job.contexts.training, job.settings, engine, job.settings.cases, Glosa(), decision_s=1)
    with closing(roads([0])) as env:
        step = env.reset()
        for second in range(WARM_UP_S + TIMED_S):
            if second == WARM_UP_S:
                started_s, before = cpu_s(), env.vehicle_steps
            step = env.step(step.observation["nominal"])
        return (env.vehicle_steps - before) / (cpu_s() - started_s)


def training_rate(job):
    from ray.tune.trainable import trainable

    from greenband.platform.rllib.eco import configure

    with embedded_ray(cpus=1), tempfile.TemporaryDirectory() as scratch:
        with patch.object(trainable, "DEFAULT_STORAGE_PATH", scratch):
            algorithm = (config := configure(job)).build_algo()
        first = algorithm.train()
        for _ in range(config.total_updates // config.updates_per_iteration - 1):
            last = algorithm.train()
        algorithm.stop()
    steps = last["env_runners"]["vehicle_steps"] - first["env_runners"]["vehicle_steps"]
    return steps / (last["learning_cpu_s"] - first["learning_cpu_s"])


def main():
    job = EcoJob(ResidualSettings(steps=STEPS))
    rates = {"libsumo": stepping_rate(job, "sumo"), "fast engine": stepping_rate(job, "fast")}
    rates["training"] = training_rate(job)
    for name, rate in rates.items():
        print(f"{name:<12}{rate:>12,.0f} vehicle steps a CPU second{rate / rates['libsumo']:>7.1f}x")


if __name__ == "__main__":
    main()
