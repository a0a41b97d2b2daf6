"""Running a driver on many cases, and what each case came to."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np

from greenband.envs.eco.env import Driver, EcoEnv
from greenband.envs.eco.records import CAR, Table
from greenband.envs.eco.settings import EcoSettings
from greenband.evaluation.eco_accounts import settle_accounts
from greenband.scenarios.eco.arrivals import Case
from greenband.scenarios.eco.roads import Roads, build_roads

_CASES_AT_ONCE = 60  # whatever the cores, so that they do not change the noise
_TRACED_S = 240


def score_cases(
    cases: Sequence[Case], driver: Driver | None, settings: EcoSettings, seed: int, engine: str = "sumo", cpus: int = 1
) -> Table:
    """[case] ACCOUNT. Without a driver everybody is human, and cases that differ only in adoption share a run."""
    wanted = list(cases) if driver else [case._replace(adoption=0.0) for case in cases]
    places = {case: place for place, case in enumerate(dict.fromkeys(wanted))}
    distinct = list(places)

    def run(first: int) -> Table:
        return play(build_roads(distinct[first : first + _CASES_AT_ONCE], seed), driver, settings, engine)

    pool = ThreadPoolExecutor(cpus)
    try:
        accounts = np.concatenate(list(pool.map(run, range(0, len(distinct), _CASES_AT_ONCE))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the rest
    return accounts[[places[case] for case in wanted]]


def play(
    roads: Roads, driver: Driver | None, settings: EcoSettings, engine: str, trace: list[Table] | None = None
) -> Table:
    """Run until every vehicle has left. `trace` gets the vehicles on the road in each second, as CAR records."""
    agents = max(min(int(roads.arrivals["equipped"].sum()), sum(case.approach.room for case in roads.cases)), 1)
    with closing(EcoEnv(iter([roads]), settings, agents, engine)) as env:
        step, actions = env.reset(), np.zeros(agents, np.float32)
        while not step.done[0]:
            if driver and step.due.any():
                actions[step.due[0]] = driver.act(step.due_rows()["vehicle"])
            step = env.step(actions)
            if trace is not None:
                trace.append(env.traffic.cars[env.traffic.order])
        return settle_accounts(env)


def trajectories(cases: Sequence[Case], driver: Driver | None, settings: EcoSettings, engine: str) -> dict[str, Any]:
    """The kerb lane of one case, a heavy one if there is any, for a few cycles. None parts two vehicles."""
    case = max(cases, key=lambda each: (each.approach.heavy, each.adoption, -each.approach.lanes))
    case = case._replace(adoption=case.adoption if driver else 0.0, end_s=min(case.end_s, _TRACED_S))
    trace: list[Table] = []
    play(build_roads([case], seed=0), driver, settings, engine, trace)
    seen = np.concatenate([np.zeros(0, CAR), *trace])
    seen = seen[seen["track"] == 0]
    seen = seen[np.lexsort((seen["seen_s"], seen["desired_mps"], seen["due_s"]))]
    lines: dict[str, list[list[float | None]]] = {"human": [[], []], "equipped": [[], []]}
    for path in np.split(seen, np.flatnonzero(np.diff(seen["seen_s"]) != 1) + 1) if len(seen) else ():
        times_s, places_m = lines["equipped" if path["equipped"][0] else "human"]
        times_s += [*path["seen_s"].tolist(), None]
        places_m += [*(-path["distance_m"].astype(float)).round(1).tolist(), None]
    approach = case.approach
    first_red_s = approach.offset_s - approach.red_s
    reds_s = [[start_s, start_s + approach.red_s] for start_s in range(first_red_s, len(trace), approach.cycle_s)]
    return {"name": approach.name, "lines": lines, "reds_s": reds_s}
