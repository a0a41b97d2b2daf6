"""The one interface between the verbs and a kind of job."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from greenband.reports.exhibits import Exhibit
from greenband.runs.settings import Settings

S = TypeVar("S", bound=Settings)
Row = dict[str, Any]  # one controller on one seed: `controller`, `seed`, the job's metric and any other figures
Recordings = Mapping[str, Mapping[int, Any]]  # by controller, in the table's order, and by seed


class Task(Protocol):
    """The work of one Tune trial: a whole training or a whole chain of a search. It is built as `Task(job)`."""

    def step(self) -> Mapping[str, float]:
        """Work for about a second, and return figures for TensorBoard.

        `progress` rises to 1, which ends the trial. `cost`, lower being better, is that of the best product so far;
        the last step must give it.
        """

    def write(self, folder: Path) -> None:
        """Write the best product so far, and any files that go with it."""

    def save(self, folder: Path) -> None:
        """Write a checkpoint."""

    def load(self, folder: Path) -> None:
        """Go on from a checkpoint. Under population-based training it may be another trial's."""

    def close(self) -> None:
        """Release threads and processes."""


@dataclass(frozen=True)
class Finished(Generic[S]):
    """A trial that came to a result."""

    settings: S
    cost: float
    folder: Path  # holds what its task wrote


class Job(ABC, Generic[S]):
    """A scenario, a way to score controllers on it, and a way to make a better one.

    `list` and `evaluate` import a job's module, so it leaves Numba, torch and Ray to the methods that need them.
    """

    settings_model: ClassVar[type[Settings]]
    task: ClassVar[str]  # module:Class
    product: ClassVar[str]  # the file that the task writes, which `score` takes as a controller
    metric: ClassVar[str]  # the figure that ranks controllers; lower is better
    columns: ClassVar[tuple[str, ...]] = ()  # further figures for the table
    scenarios: ClassVar[Mapping[str, str]] = {}  # built-in names, each with a line for `list`
    controllers: ClassVar[Mapping[str, str]] = {}
    uses_gpu: ClassVar[bool] = False
    recording = False  # set while scoring for a report; a row may then hold JSON data under `recording`

    def __init__(self, settings: S) -> None:
        """Subclasses read the scenario here, and raise `UserError` for anything wrong with it."""
        self.settings = settings

    def with_settings(self, settings: S) -> Self:
        """The job of one trial. A job reaches workers pickled, so it can hand on a scenario that is slow to read."""
        return type(self)(settings)

    @classmethod
    def recognises(cls, scenario: str) -> bool:
        """Whether `evaluate` should give this scenario to this job."""
        return scenario in cls.scenarios

    @abstractmethod
    def score(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        """Judge built-in names, product files or `module:Class`, all checked before the first one runs.

        Rows may come in any order, with `controller` as it was given. The judge is the reference engine.
        """

    def evaluate(self, controllers: Sequence[str], seeds: Sequence[int]) -> Iterator[Row]:
        """Score for the verb `evaluate`, where the settings may choose another engine."""
        return self.score(controllers, seeds)

    @abstractmethod
    def caption(self) -> str:
        """The line above a table, which states the conditions."""

    def remarks(self, rows: Sequence[Row]) -> Iterable[str]:
        """Lines to print under any table of these rows."""
        return ()

    def baselines(self) -> Sequence[str]:
        """The controllers that a product is set beside. Differences are from the first."""
        return ()

    def close(self) -> None:
        """Release any processes that stay from one scoring to the next. The job can still score afterwards."""
        return

    def prepare(self, say: Callable[[str], None]) -> dict[str, Any]:
        """Before Ray starts, once for a run: make the last checks, and return the settings that this decides."""
        return {}

    def cost(self, product: Path, seeds: Sequence[int]) -> float:
        """The figure by which products are selected."""
        return fmean(row[self.metric] for row in self.score([str(product)], seeds))

    def conclude(self, run: Path, trials: Sequence[Finished[S]]) -> Iterable[str]:
        """Write what else belongs in the run folder, which holds the winner's files, and return lines to print."""
        initial = run / "initial.safetensors"
        if initial.exists() and initial.read_bytes() == (run / self.product).read_bytes():
            yield "No trained policy beat the initial weights on the validation seeds, so those were kept."

    def exhibits(self, run: Path, recordings: Recordings) -> Iterable[Exhibit]:
        """The job's own part of the report, after `conclude` or `evaluate --out`. Rows gave the recordings."""
        return ()
