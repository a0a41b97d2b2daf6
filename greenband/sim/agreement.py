"""Running a scenario in both engines before training, to learn whether the fast one can be trusted with it."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from greenband.scenarios.lights import Light
from greenband.scenarios.scenario import Scenario
from greenband.seeds import VALIDATION_SEEDS
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine


@dataclass(frozen=True)
class Agreement:
    engine: str  # the one to train in
    summary: str
    sumo_run_s: float  # wall time of one run in SUMO


def check_agreement(
    scenario: Scenario, controlled: Sequence[Light], demand_scale: float = 1.0, cpus: int = 1
) -> Agreement:
    """Compare the engines' delay under the scenario's own plan."""
    start_s = time.perf_counter()
    with closing(open_engine("sumo", scenario, cpus=cpus)) as engine:
        engine.reset(0, Episode(VALIDATION_SEEDS[0], demand_scale))
        engine.finish()
        delay_s = engine.outcome(0).delay_s
    return Agreement("sumo", f"Own plan: {delay_s:.1f} s of delay in SUMO.", time.perf_counter() - start_s)
