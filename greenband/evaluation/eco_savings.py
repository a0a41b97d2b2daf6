"""What a driver saves against another on the same scenarios and arrivals, with intervals over the scenarios."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenband.evaluation.statistics import ratio_interval

Totals = dict[str, NDArray[Any]]  # each [scenario]
_LABELS = ("name", "adoption", "heavy")


@dataclass(frozen=True)
class Change:
    """Shares of the baseline's figure; negative is less."""

    co2: float
    interval: tuple[float, float] | None  # 95%, of `co2`
    phemlight_co2: float
    travel_time: float
    throughput: float
    worse: float  # the share of scenarios with more CO2
    bound: float  # the change in CO2 that no controller can pass


def totals_by_controller(rows: Iterable[Mapping[str, Any]]) -> dict[str, Totals]:
    """Each scenario's totals, summed over seeds."""
    totals: dict[str, Totals] = {}
    for row in rows:
        own = totals.setdefault(row["controller"], {})
        for name, values in row["scenarios"].items():
            own[name] = np.array(values) if name in _LABELS else own.get(name, 0.0) + np.array(values)
    return totals


def co2_by_approach(rows: Iterable[Mapping[str, Any]]) -> dict[str, NDArray[np.float64]]:
    """By controller, summed over seeds and adoptions, which share their arrivals. Other jobs' rows give nothing."""
    totals = totals_by_controller(row for row in rows if {"co2_g", "scenarios"} <= row.keys())
    return {name: own["co2_g"].reshape(len(set(own["adoption"])), -1).sum(axis=0) for name, own in totals.items()}


def groups(totals: Totals) -> dict[tuple[float, str], NDArray[np.bool_]]:
    """The scenarios of each adoption: the heavy ones, the others, and all where there are both."""
    found: dict[tuple[float, str], NDArray[np.bool_]] = {}
    for adoption in np.unique(totals["adoption"]).tolist():
        among = (totals["adoption"] == adoption) & (totals["vehicles"] > 0)
        kinds = {"heavy": among & totals["heavy"], "other": among & ~totals["heavy"]}
        kinds = {kind: chosen for kind, chosen in kinds.items() if chosen.any()}
        found |= {
            (adoption, kind): chosen for kind, chosen in (kinds | ({"all": among} if len(kinds) > 1 else {})).items()
        }
    return found


def change(own: Totals, baseline: Totals, chosen: NDArray[np.bool_]) -> Change:
    def share(name: str, of: str | None = None) -> float:
        whole = baseline[of or name][chosen].sum()
        return float(own[name][chosen].sum() / whole - 1) if whole else 0.0

    after_g, before_g = own["co2_g"][chosen], baseline["co2_g"][chosen]
    return Change(
        co2=share("co2_g"),
        interval=ratio_interval(after_g, before_g),
        phemlight_co2=share("phemlight_co2_g"),
        travel_time=share("travel_time_s"),
        throughput=share("throughput"),
        worse=float((after_g > before_g).mean()),
        bound=share("least_co2_g", of="co2_g"),
    )
