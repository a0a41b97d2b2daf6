"""A better fixed-time plan for a network's lights."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from greenband.counting import counted
from greenband.jobs.job import Finished
from greenband.jobs.light_search import LightSearchJob, LightSearchSettings
from greenband.runs.folder import RunFolder
from greenband.runs.settings import COMMAS
from greenband.search.signals.settings import PlanRules

if TYPE_CHECKING:
    from greenband.search.signals.plan_space import PlanSpace


class TimingPlanSettings(PlanRules, LightSearchSettings):
    locked: Annotated[tuple[str, ...], COMMAS] = Field((), description="ids of lights that keep their own programs")
    method: Literal["evolution", "annealing", "balancing"] = Field("evolution", description="how plans are found")
    vote: bool = Field(False, description="annealing judges a move by a vote of the five metrics, not by delay")
    restarts: int = Field(1, ge=0, description="how often annealing heats up again")
    as_printed: bool = Field(False, description="the method as in the paper: no offsets, and no common random numbers")

    @model_validator(mode="after")
    def _method_fits(self) -> Self:
        if self.vote and self.method != "annealing":
            raise ValueError("vote=true needs method=annealing")
        if self.as_printed and (self.method == "evolution" or self.common_cycle):
            raise ValueError("as_printed=true needs method=annealing or balancing, and no common cycle")
        return self


class TimingPlanJob(LightSearchJob[TimingPlanSettings]):
    settings_model = TimingPlanSettings
    task = "greenband.jobs.timing_plan_task:TimingPlanTask"
    product = "plan.add.xml"
    fast_simulations = 4000
    space: "PlanSpace"

    def _adopt(self, settings: TimingPlanSettings) -> None:
        from greenband.scenarios.plan_file import check_replaceable
        from greenband.search.signals.plan_space import PlanSpace

        super()._adopt(settings)
        if named := [*settings.locked, *(settings.min_green_s if isinstance(settings.min_green_s, dict) else ())]:
            self.scenario.select_lights(named)
        free = [light for light in self.lights if light.id not in settings.locked]
        self.space = PlanSpace(self.scenario.network, free, settings.timing, settings)
        self.lights = tuple(self.space.lights)  # the engine must be able to run the others' own programs
        check_replaceable(self.scenario, [light.id for light in self.lights])

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        for cause in self.space.left_alone.values():
            say(f"Left as it is: {cause}; max_cycle_s can allow that.")
        return super().prepare(say)

    def conclude(self, run: Path, trials: Sequence[Finished]) -> Iterator[str]:
        from greenband.scenarios.plan_file import read_plan

        cycles_s = [program.cycle_s for program in read_plan(run / self.product, self.scenario).values()]
        usual_s, count = Counter(cycles_s).most_common(1)[0]
        others_s = [cycle_s for cycle_s in cycles_s if cycle_s != usual_s]
        rest = f", and {min(others_s):g} to {max(others_s):g} s at the rest" if others_s else ""
        yield f"In {self.product}, the cycle is {usual_s:g} s at {count} of {counted(len(cycles_s), 'light')}{rest}."
        rows = RunFolder(run).rows()
        own_s, new_s = (
            fmean(r["delay_s"] for r in rows if (r["controller"] == "plan") == own) for own in (True, False)
        )
        if new_s >= own_s:
            yield "It gives no less delay than the scenario's own programs, which are not held to the timing rules."
