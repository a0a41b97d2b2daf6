"""What the jobs on a SUMO network's traffic lights have in common: the scenario, the engines and the scores."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from pydantic import Field

from greenband.envs.signals.settings import SignalSettings
from greenband.jobs.built_ins import LIGHT_CONTROLLERS, NETWORKS
from greenband.jobs.engine_choice import check_engine
from greenband.jobs.job import Job, Recordings, Row
from greenband.reports.exhibits import Exhibit, Streets
from greenband.runs.settings import COMMAS, LOCATION, Settings

if TYPE_CHECKING:
    from greenband.evaluation.players import Players

_GRIDLOCK_WEIGHT = 3


class LightsSettings(SignalSettings, Settings):
    scenario: Annotated[str, LOCATION] = Field("corridor", description="a built-in name, a .sumocfg or a .net.xml")
    routes: Annotated[tuple[str, ...], LOCATION, COMMAS] = Field((), description="route files, for a bare network")
    signals: Annotated[tuple[str, ...] | None, COMMAS] = Field(None, description="ids of the lights; all by default")
    engine: str | None = Field(None, description="fast, sumo or module:Class; by default fast if it agrees with SUMO")


S = TypeVar("S", bound=LightsSettings)


class LightsJob(Job[S]):
    metric = "delay_s"
    columns = (
        "travel_time_s",
        "pedestrian_wait_s",
        "key_route_time_s",
        "mean_speed_mps",
        "throughput",
        "wait_disparity_s",
        "speed_change_s",
        "gridlock",
    )
    scenarios = NETWORKS
    controllers = LIGHT_CONTROLLERS

    def __init__(self, settings: S) -> None:
        from greenband.scenarios.load import load_scenario

        self.scenario = load_scenario(settings.scenario, settings.routes)
        self._adopt(settings)

    def with_settings(self, settings: S) -> Self:
        if (settings.scenario, settings.routes) != (self.settings.scenario, self.settings.routes):
            return type(self)(settings)
        job = copy.copy(self)
        job._adopt(settings)
        return job

    def _adopt(self, settings: S) -> None:
        from greenband.envs.signals.env import check_plugins

        check_engine(settings.engine)
        check_plugins(settings)
        self.settings = settings
        self.lights = self.scenario.select_lights(settings.signals)

    @classmethod
    def recognises(cls, scenario: str) -> bool:
        return scenario in cls.scenarios or Path(scenario).is_file() or any(Path(scenario).glob("*.sumocfg"))

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        from greenband.sim.agreement import check_agreement

        settings = self.settings
        agreement = check_agreement(self.scenario, self.lights, demand_scale=settings.demand_scale, cpus=settings.cpus)
        say(agreement.summary)
        if settings.engine not in (None, agreement.engine):
            say(f"Using engine={settings.engine}, as asked.")
        return {"engine": settings.engine or agreement.engine}

    def score(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        return self._rows(controllers, seeds, "sumo")

    def evaluate(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        return self._rows(controllers, seeds, self.settings.engine or "sumo")

    def cost(self, product: Path, seeds: Sequence[int]) -> float:
        """Mean delay, in which a gridlocked run counts several times: only the scenario's end cut its harm short."""
        rows = self.score([str(product)], seeds)
        return fmean(row["delay_s"] * (_GRIDLOCK_WEIGHT if row["gridlock"] else 1) for row in rows)

    def close(self) -> None:
        self._players.close()

    @cached_property
    def _players(self) -> "Players":
        from greenband.evaluation.players import Players

        return Players()

    def _rows(self, controllers: Sequence[str], seeds: Sequence[int], engine: str) -> Iterator[Row]:
        from greenband.evaluation.signals import score
        from greenband.sim.engines import RECORDING_SUMO

        used = RECORDING_SUMO if self.recording and engine == "sumo" else engine
        runs = score(self.scenario, controllers, seeds, self.settings, used, self.settings.cpus, self._players)
        for controller, seed, outcome in runs:
            recording = {"recording": outcome.recording} if outcome.recording else {}
            figures = outcome.figures() | self._own_conditions(controller)
            yield {"controller": controller, "engine": engine, "seed": seed, **figures, **recording}

    def _own_conditions(self, controller: str) -> dict[str, str]:
        """Some policies keep the interval and the range of their training, whatever the caption says."""
        from greenband.policies.signals.loading import load_controller

        if Path(controller).suffix != ".safetensors":
            return {}
        asked, used = dict(self.settings), dict(load_controller(Path(controller), self.settings)[1])
        own = [f"{key}={used[key]:g}" for key in ("decision_s", "detection_m") if used[key] != asked[key]]
        return {"conditions": ", ".join(own)} if own else {}

    def remarks(self, rows: Sequence[Row]) -> Iterator[str]:
        for name, conditions in {row["controller"]: row["conditions"] for row in rows if "conditions" in row}.items():
            yield f"{name} ran with {conditions}, as it was trained."

    def exhibits(self, run: Path, recordings: Recordings) -> Iterator[Exhibit]:
        from greenband.sim.recording.layout import describe_layout
        from greenband.sim.recording.summary import sum_up

        if recordings:
            controllers = {controller: sum_up(by_seed) for controller, by_seed in recordings.items()}
            yield Streets(layout=describe_layout(self.scenario), controllers=controllers)

    def caption(self) -> str:
        settings = self.settings
        conditions = f"timing={settings.timing}, decision_s={settings.decision_s}, detection_m={settings.detection_m:g}"
        demand = "" if settings.demand_scale == 1 else f", demand_scale={settings.demand_scale:g}"
        return f"{self.scenario.name}: {conditions}{demand}{settings.describe_faults()}"
