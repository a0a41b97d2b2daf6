"""One chain of the search for glosa's parameters."""

import pickle
import tempfile
from pathlib import Path

import numpy as np

from greenband.jobs.eco import GlosaJob
from greenband.policies.eco.glosa import LEAST, MOST, Glosa
from greenband.policies.eco.loading import JOB, describe_nominal
from greenband.policies.file import PolicyFile
from greenband.search.box import Box, Points
from greenband.search.evolution import Evolution
from greenband.seeds import TRAINING_SEEDS, VALIDATION_SEEDS

_SPAN = np.subtract(MOST, LEAST)
_STEP = 0.12


class GlosaSearch:
    """A `Task`. The candidates of a round share their approaches and arrivals."""

    def __init__(self, job: GlosaJob) -> None:
        settings, box = job.settings, Box.around(np.subtract(Glosa(), LEAST) / _SPAN, _STEP)
        self._job, self._rounds = job, 0
        self._search = Evolution(box, settings.population, settings.seed, settings.rounds)

    def step(self) -> dict[str, float]:
        job, settings = self._job, self._job.settings
        random = np.random.default_rng([settings.seed, self._rounds])
        approaches = [
            job.contexts.training[i] for i in random.permutation(len(job.contexts.training))[: settings.approaches]
        ]
        seed = TRAINING_SEEDS[random.integers(len(TRAINING_SEEDS))]
        self._search.tell([job.driver_cost(_glosa(point), approaches, [seed]) for point in self._search.ask()])
        self._rounds += 1
        if self._rounds < settings.rounds:
            return {"progress": self._rounds / settings.rounds}
        with tempfile.TemporaryDirectory() as folder:
            self.write(Path(folder))
            return {"progress": 1.0, "cost": job.cost(Path(folder, job.product), VALIDATION_SEEDS[:1])}

    def write(self, folder: Path) -> None:
        PolicyFile(JOB, describe_nominal("glosa", _glosa(self._search.best)), {}).save(folder / self._job.product)

    def save(self, folder: Path) -> None:
        (folder / "search.pickle").write_bytes(pickle.dumps((self._search, self._rounds)))

    def load(self, folder: Path) -> None:
        self._search, self._rounds = pickle.loads((folder / "search.pickle").read_bytes())

    def close(self) -> None:
        """It holds nothing open."""


def _glosa(point: Points) -> Glosa:
    return Glosa(*(LEAST + point * _SPAN).tolist())
