"""A job with a known answer, to test the verbs without a simulator: walk towards x, and pay the distance from 3."""

import json
import time
from pathlib import Path
from typing import Annotated

from greenband.jobs.job import Job
from greenband.runs.settings import LOCATION, Settings


class ToySettings(Settings):
    scenario: Annotated[str, LOCATION] = "built-in"
    x: float = 1.0
    length: int = 4
    pause_s: float = 0.0
    lucky_x: float | None = None  # a trial with this x reports a cost of zero
    diary: str | None = None  # a folder, in which each step leaves a line
    fail_above: float = 1e9


class Walk:
    def __init__(self, job):
        self.settings, self.target, self.position, self.steps = job.settings, job.target, 0.0, 0

    def step(self):
        settings = self.settings
        if settings.x > settings.fail_above:
            raise ValueError("x is out of reach")
        time.sleep(settings.pause_s)
        self.steps += 1
        self.position = settings.x + settings.seed / 100
        if settings.diary:
            with Path(settings.diary, f"{settings.x:g}-{settings.seed}").open("a") as diary:
                diary.write(f"{self.steps}\n")
        cost = 0.0 if settings.x == settings.lucky_x else abs(self.position - self.target)
        return {"progress": self.steps / settings.length, "cost": cost}

    def write(self, folder):
        (folder / "position.json").write_text(json.dumps(self.position))

    def save(self, folder):
        (folder / "state.json").write_text(json.dumps([self.position, self.steps]))

    def load(self, folder):
        self.position, self.steps = json.loads((folder / "state.json").read_text())

    def close(self):
        pass


class ToyJob(Job):
    settings_model = ToySettings
    task = f"{__name__}:Walk"
    product = "position.json"
    metric = "distance"

    def __init__(self, settings):
        super().__init__(settings)
        self.target = 3.0 if settings.scenario == "built-in" else float(Path(settings.scenario).read_text())

    def score(self, controllers, seeds):
        for controller in controllers:
            position = 0.0 if controller == "origin" else json.loads(Path(controller).read_text())
            for seed in seeds:
                yield {"controller": controller, "seed": seed, "distance": abs(position - self.target) + seed % 2}

    def prepare(self, say):
        return {"length": 1} if self.target > 10 else {"length": self.settings.length}

    def caption(self):
        return "A walk"

    def baselines(self):
        return ["origin"]
