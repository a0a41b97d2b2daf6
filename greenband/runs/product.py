"""What a run made, as it leaves the run folder to be served or exported."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

KEPT = "scenario"  # the folder of a run that holds a copy of its scenario


@dataclass(frozen=True)
class Product:
    job: str
    file: Path  # a policy, a plan or routes
    settings: Any  # of that job: those that the run recorded, under those that the user gives now
    given: frozenset[str]  # the names of the latter


def kept_scenario(run: Path) -> Path | None:
    """The run's own copy of its scenario: a SUMO configuration or a city's folder."""
    return next((path for path in sorted((run / KEPT).glob("*")) if path.suffix == ".sumocfg" or path.is_dir()), None)
