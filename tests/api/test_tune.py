import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import greenband
from greenband import UserError

pytestmark = pytest.mark.usefixtures("shared_ray")


@pytest.fixture
def tune(tmp_path):
    (tmp_path / "walk.yaml").write_text("job: tests.toy:ToyJob\nseeds: 4\n")
    return lambda **settings: greenband.tune(tmp_path / "walk.yaml", out=tmp_path / "run", **settings)


def position(result):
    return json.loads((result.folder / "position.json").read_text())


def test_a_grid_reports_its_failure_and_its_winner_can_be_trained_again(tune, tmp_path):
    result = tune(space={"x": [1, 2.5, 9, 4]}, fail_above=8)
    assert [trial.status for trial in result.trials] == ["finished", "finished", "failed", "finished"]
    assert "Trial 2 (x=9 seed=0) failed: ValueError: x is out of reach" in str(result)
    assert position(result) == 2.5
    assert [(row["controller"], row["seed"]) for row in result.rows] == [
        (name, seed) for name in ("origin", "position.json") for seed in range(4)
    ]
    events = EventAccumulator(str(result.folder / "tensorboard" / "trial-001")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("cost")] == [(step, 0.5) for step in (1, 2, 3, 4)]
    assert events.PluginTagToContent("hparams")

    again = greenband.train(result.folder / "experiment.yaml", out=tmp_path / "again")
    assert position(again) == 2.5
    evaluated = greenband.evaluate("built-in", "origin", again.folder, job="tests.toy:ToyJob", seeds=2)
    assert [row["distance"] for row in evaluated.rows] == [3, 4, 0.5, 1.5]


def test_a_lucky_leader_loses_on_fresh_seeds_and_a_finished_run_repeats_nothing(tune, monkeypatch):
    result = tune(space={"x": [1, 2.5]}, lucky_x=1, max_concurrent=1)
    assert [trial.cost for trial in result.trials] == [0, 0.5]
    assert position(result) == 2.5
    monkeypatch.setattr("tests.toy.ToyJob.score", None)
    assert str(result).endswith(f"Report: {result.folder / 'report.html'}")
    assert str(greenband.resume(result.folder)) == str(result)
    winner = result.folder / "experiment.yaml"
    winner.write_text(winner.read_text().replace("runners: 0\n", ""))  # as from a release without that setting
    assert str(greenband.resume(result.folder)) == str(result)


def test_a_seed_sweep_ends_in_an_interval_over_repeats(tune):
    result = tune(space={"x": [0.5, 2]}, repeats=3)
    assert [trial.point["seed"] for trial in result.trials] == [0, 1, 2, 0, 1, 2]
    pooled = result.standings[-1]
    assert (pooled.controller, pooled.runs) == ("all 3 repeats", 12)
    assert "lower with all 3 repeats" in (result.folder / "report.html").read_text(encoding="utf-8")
    assert pooled.difference == pytest.approx(-2.01)
    assert -2.021 < pooled.interval[0] < -2.01 < pooled.interval[1] < -1.999


def test_each_scenario_of_a_space_is_prepared_by_itself(tune, tmp_path):
    (tmp_path / "far.txt").write_text("20")
    result = tune(space={"scenario": ["built-in", tmp_path / "far.txt"]}, max_concurrent=1)
    assert [(trial.point["length"], trial.cost) for trial in result.trials] == [(4, 2), (1, 19)]


def test_optuna_runs_its_rounds_under_tune(tune):
    result = tune(space={"x": {"uniform": [0, 10]}}, searcher="optuna", samples=10, length=1)
    assert len(result.trials) == 10
    assert abs(position(result) - 3) == min(trial.cost for trial in result.trials)


def test_asha_stops_laggards(tune):
    result = tune(space={"x": [3, 4, 5, 6, 7]}, scheduler="asha", max_concurrent=1)
    assert [trial.status for trial in result.trials] == ["finished", *["stopped"] * 4]
    assert position(result) == 3


def test_population_based_training_moves_laggards_towards_leaders(tune):
    result = tune(space={"x": {"uniform": [2, 40]}}, scheduler="pbt", samples=3, length=5, seed=1)
    assert [trial.status for trial in result.trials] == ["finished"] * 3
    first = EventAccumulator(str(result.folder / "tensorboard" / "trial-001")).Reload().Scalars("cost")[0]
    assert result.trials[1].cost < first.value


def test_waiting_for_resources_ends(tune):
    with pytest.raises(UserError, match=r"Ray gave no trial its 2 CPU and 1 GPU in 0\.5 s"):
        tune(x=1, gpus=1, wait_s=0.5)
