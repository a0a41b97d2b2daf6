"""Every kind of scenario is checked against SUMO, trains in the engine that suits it, and is scored in SUMO."""

from pathlib import Path

import pytest
import sumo

from greenband.jobs.signals import SignalsJob, SignalsSettings
from greenband.platform.training import Training
from tests.scenarios.kinds import KINDS

BRIEFLY = {"steps": 200, "worlds": 1, "validations": 1, "validation_seeds": 1, "decision_s": 5, "cpus": 1}


def train_and_score(settings, folder):
    """The engine that was chosen, what was said about it, and the rows of `actuated` and a briefly trained policy."""
    said = []
    job = SignalsJob(SignalsSettings(**settings | {"scenario": str(settings["scenario"])}, **BRIEFLY))
    job = job.with_settings(job.settings.model_copy(update=job.prepare(said.append)))
    job.cost = lambda product, seeds: 0.0  # selection has its own tests, and would run SUMO twice more
    training = Training(job)
    while training.step()["progress"] < 1:
        pass
    training.write(folder)
    training.close()
    return job.settings.engine, "\n".join(said), list(job.score(["actuated", str(folder / job.product)], [0]))


@pytest.mark.parametrize("name", KINDS)
def test_kind(shared_ray, tmp_path, name):
    write, expected_engine = KINDS[name]
    settings = write(tmp_path / "scenario")
    files = set((tmp_path / "scenario").rglob("*"))
    engine, said, (actuated, policy) = train_and_score(settings, tmp_path / "run")
    assert engine == expected_engine, said
    assert ("needs SUMO" in said) == (engine == "sumo")
    assert policy["vehicles"] == actuated["vehicles"] >= 30
    assert policy["arrived"] > policy["vehicles"] / 2
    assert ("pedestrian_wait_s" in policy) == (name == "pedestrian_crossings")
    assert set((tmp_path / "scenario").rglob("*")) == files


@pytest.mark.parametrize("name", ["fkk_in", "bs3d", "cross", "grid6"])
def test_the_networks_that_come_with_sumo(shared_ray, tmp_path, name):
    config = Path(sumo.SUMO_HOME, "tools", "game", f"{name}.sumocfg")
    _, said, (actuated, policy) = train_and_score({"scenario": config}, tmp_path)
    assert "in SUMO" in said
    assert policy["vehicles"] == actuated["vehicles"]
    assert policy["arrived"] > 0
