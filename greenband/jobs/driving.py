"""What the eco-driving jobs share: the approaches, and the scoring of drivers on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import Field

from greenband.counting import counted
from greenband.envs.eco.settings import EcoSettings
from greenband.errors import UserError
from greenband.jobs.built_ins import APPROACHES, DRIVERS
from greenband.jobs.engine_choice import check_engine
from greenband.jobs.job import Job, Recordings, Row
from greenband.plugins import is_reference
from greenband.reports.exhibits import Exhibit
from greenband.runs.folder import RunFolder
from greenband.runs.settings import LOCATION, MAX_SEEDS, Settings
from greenband.runs.validation import unknown

if TYPE_CHECKING:
    from greenband.envs.eco.env import Driver
    from greenband.scenarios.eco.approach import Approach
    from greenband.scenarios.eco.arrivals import Case

_VALIDATION_CONTEXTS = 60


class DrivingSettings(EcoSettings, Settings):
    scenario: Annotated[str, LOCATION] = Field("eco-600", description="eco-600, or a CSV table of approaches")
    seeds: int = Field(1, ge=1, le=MAX_SEEDS, description="results come from seeds 0..N-1, each on every approach")
    contexts: int | None = Field(None, ge=1, description="judge on only the first so many approaches")
    engine: str | None = Field(None, description="by default fast to learn, and sumo to judge")
    nominal: Annotated[str, LOCATION] = Field(
        "glosa", description="the policy under the residual: glosa, none, a glosa run or module:Class"
    )


S = TypeVar("S", bound=DrivingSettings)


class DrivingJob(Job[S]):
    metric = "co2_g"
    columns = (
        *("phemlight_co2_g", "sumo_co2_g", "least_co2_g", "delay_s", "travel_time_s", "vehicles", "throughput"),
        *("stops", "jerk_mps3", "collisions", "red_runs", "gridlock"),
    )
    product = "policy.safetensors"
    scenarios = APPROACHES
    controllers = DRIVERS

    def __init__(self, settings: S) -> None:
        from greenband.scenarios.eco.load import load_contexts

        super().__init__(settings)
        check_engine(settings.engine)
        self.contexts = load_contexts(settings.scenario)
        self.judged = self.cases(self.contexts.judged[: settings.contexts])

    @classmethod
    def recognises(cls, scenario: str) -> bool:
        return scenario in cls.scenarios or (
            Path(scenario).suffix.lower() in (".csv", ".tsv") and Path(scenario).is_file()
        )

    def cases(self, approaches: Sequence["Approach"]) -> list["Case"]:
        from greenband.scenarios.eco.arrivals import Case

        settings = self.settings
        return [Case(approach, share, 0, settings.window_s) for share in settings.adoptions for approach in approaches]

    def baselines(self) -> Sequence[str]:
        return tuple(self.controllers)

    def caption(self) -> str:
        settings = self.settings
        shares = " and ".join(f"{share:.0%}" for share in settings.adoptions)
        noise = f", noise N({settings.bias:g}, {settings.noise:g}^2)" if settings.noise or settings.bias else ""
        approaches = counted(len(self.judged) // len(settings.adoptions), "approach", "approaches")
        return f"{self.contexts.name}: {approaches} at {shares} adoption, window_s={settings.window_s}{noise}"

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        from greenband.policies.eco.loading import describe_nominal, load_driver

        nominal = self.settings.nominal
        describe_nominal(nominal, load_driver(nominal))
        say(f"Learning on {counted(len(self.contexts.training), 'approach', 'approaches')} of {self.contexts.name}.")
        return {}

    def driver(self, name: str) -> "Driver | None":
        from greenband.policies.eco.loading import load_driver

        bare = Path(name).name == name and not (Path(name).suffix or Path(name).exists() or is_reference(name))
        if bare and name not in self.controllers:
            raise UserError(unknown("controller", name, self.controllers))
        return None if name == "idm" else load_driver(name, self.settings.nominal)

    def score(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        return self._rows(controllers, seeds, "sumo")

    def evaluate(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        return self._rows(controllers, seeds, self.settings.engine or "sumo")

    def cost(self, product: Path, seeds: Sequence[int]) -> float:
        return self.driver_cost(self.driver(str(product)), self.contexts.training[:_VALIDATION_CONTEXTS], seeds)

    def driver_cost(self, driver: "Driver | None", approaches: Sequence["Approach"], seeds: Sequence[int]) -> float:
        """What the reward counts, per vehicle. The engines agree closely here, so the one that trains selects too."""
        import numpy as np

        from greenband.evaluation.eco import score_cases

        settings, cases, engine = self.settings, self.cases(approaches), self.settings.engine or "fast"
        sums = np.concatenate([score_cases(cases, driver, settings, seed, engine) for seed in seeds])
        return float((sums["co2_g"] + settings.time_gps * sums["travel_time_s"]).sum() / max(sums["vehicles"].sum(), 1))

    def remarks(self, rows: Sequence[Row]) -> Iterable[str]:
        from greenband.reports.eco import harms, savings_text

        if len({row["controller"] for row in rows}) > 1:
            yield savings_text(rows)
        for name in dict.fromkeys(row["controller"] for row in rows):  # the table's means leave the worst seeds out
            own = [row for row in rows if row["controller"] == name]
            if any(row["collisions"] or row["red_runs"] for row in own):
                yield f"{name} had {harms(own)}, over all seeds."
        if self.contexts.skipped:
            yield f"\nRows that cannot be simulated ({len(self.contexts.skipped)}):"
            yield from self.contexts.skipped

    def exhibits(self, run: Path, recordings: Recordings) -> Iterable[Exhibit]:
        from greenband.reports.eco import savings_table
        from greenband.reports.eco_charts import time_space_chart

        rows = RunFolder(run).rows()
        if len({row["controller"] for row in rows}) > 1:
            yield savings_table(rows)
        for controller, by_seed in recordings.items():
            yield time_space_chart(controller, next(iter(by_seed.values())))

    def _rows(self, controllers: Sequence[str], seeds: Sequence[int], engine: str) -> Iterator[Row]:
        from greenband.evaluation.eco import score_cases, trajectories
        from greenband.evaluation.eco_accounts import figures

        settings, skipped = self.settings, {"skipped": self.contexts.skipped} if self.contexts.skipped else {}
        for name, driver in {name: self.driver(name) for name in controllers}.items():
            for seed in seeds:
                accounts = score_cases(self.judged, driver, settings, seed, engine, settings.cpus)
                row = {"controller": name, "engine": engine, "seed": seed, **figures(self.judged, accounts), **skipped}
                if self.recording and seed == 0:
                    row["recording"] = trajectories(self.judged, driver, settings, engine)
                yield row
