import json

import pytest

import greenband
from greenband.errors import UserError
from greenband.jobs.job import Finished
from greenband.jobs.linear import LinearJob, LinearSettings
from greenband.jobs.methods import MethodsJob, MethodsSettings
from greenband.jobs.signals import records
from greenband.platform.studies import EpochTraining
from greenband.reports.methods import junction_table, method_table
from greenband.scenarios.street_grid import write_plain_grid


@pytest.fixture(scope="module")
def two_lights(tmp_path_factory):
    return str(write_plain_grid(tmp_path_factory.mktemp("grid"), 2, 1, 400, 150))


def test_the_study_gives_each_method_its_own_parts_and_the_common_conditions(two_lights):
    named = {
        "dqn": ("mlp", False, "lanes", "queue"),
        "dqn-lstm": ("lstm", False, "lanes", "queue"),
        "dqn-transformer": ("transformer", False, "lanes", "queue"),
        "emarlin": ("mlp", True, "lanes", "queue"),
        "emarlin-lstm": ("lstm", True, "lanes", "queue"),
        "emarlin-transformer": ("transformer", True, "lanes", "queue"),
        "presslight": ("mlp", False, "segments", "pressure"),
    }
    space = {"method": [*named, "transit"]}
    study = MethodsJob(MethodsSettings(scenario=two_lights, decision_s=4, lost_messages=0.1, space=space))
    for method, parts in named.items():
        settings = study.method_job(method).settings
        assert (settings.encoder, settings.messages, settings.observation, settings.reward) == parts
        assert (settings.decision_s, settings.lost_messages, settings.metrics) == (4, 0.1, False)
    with pytest.raises(UserError, match="does not train a signal controller"):
        study.method_job("transit")


def test_the_study_keeps_to_its_budget_and_its_table_agrees_with_evaluate(shared_ray, two_lights, tmp_path):
    space = {"space.method": ["emarlin-transformer", "signals"]}
    small = {"budget_s": 0.5, "steps": 20_000, "repeats": 1, "seeds": 1, "cpus": 1, "engine": "fast"}
    result = greenband.tune("corridor-study", scenario=two_lights, out=tmp_path / "run", **small, **space)
    trial = result.trials[0].folder(result.folder)
    scores = json.loads((trial / "scores.json").read_bytes())
    (alone,) = greenband.evaluate(two_lights, trial / "policy.safetensors", seeds=1, metrics=True).rows
    assert scores["rows"][0]["lights"] == alone["lights"]
    assert scores["cpu_s"] >= 0.5
    delays_s = [light["total_delay_s"] for light in alone["lights"].values()]
    row = ["emarlin-transformer", *(f"{each:,.0f}" for each in [*delays_s, sum(delays_s)])]
    assert row in [line.split() for line in result.text.splitlines()]


def test_trials_that_differ_in_another_setting_are_not_pooled(tmp_path):
    (tmp_path / "scores.json").write_text("{}")
    points = [{"seed": 0}, {"seed": 1}, {"seed": 0, "decision_s": 5}]
    trials = [Finished(MethodsSettings(method="dqn", **point), 0, tmp_path) for point in points]
    methods = [record["method"] for record in records(trials, "scores.json")]
    assert methods == ["dqn decision_s=1", "dqn decision_s=1", "dqn decision_s=5"]


def test_the_tables_by_hand():
    def rows(*delays_s):
        return [{"delay_s": d, "gridlock": d > 50, "lights": {"a": {"total_delay_s": 10 * d}}} for d in delays_s]

    trainings = [
        {"method": "slow", "steps": 100, "cpu_s": 10, "rows": rows(60, 60)},
        {"method": "quick", "steps": 500, "cpu_s": 10, "rows": rows(10, 10)},
        {"method": "quick", "steps": 700, "cpu_s": 10, "rows": rows(30, 30)},
    ]
    assert "quick 200 +-100 200 +-100" in " ".join(junction_table(rows(40, 40), trainings).split())
    ranked = [line.split() for line in method_table(rows(40, 40), trainings).splitlines()[3:5]]
    assert ranked[0] == ["quick", "20.0", "+-10.0", "-50.0", "+-25.0", "0/4", "2", "10", "60"]
    assert ranked[1][5] == "2/2"


@pytest.mark.parametrize("method", ["least-squares", "informed"])
def test_the_linear_learner_plots_each_epoch_and_labels_every_lights_weights(shared_ray, two_lights, tmp_path, method):
    small = {"steps": 400, "epochs": 2, "worlds": 2, "validations": 1, "validation_seeds": 1, "cpus": 1}
    job = LinearJob(LinearSettings(scenario=two_lights, method=method, engine="fast", decision_s=10, **small))
    task, trial = EpochTraining(job), tmp_path / "trials" / "trial-000"
    while task.step()["progress"] < 1:
        pass
    for folder in (trial, tmp_path):
        task.write(folder)
    task.close()
    text = "\n".join(job.conclude(tmp_path, [Finished(job.settings, 0, trial)]))
    assert all(name in text for name in ("Weights of c1r1", "Weights of c2r1", "queue from W (c1r1-c2r1_0)"))
    assert [len(chart.series[0].y) for chart in job.exhibits(tmp_path, {})] == [3, 3]
    epochs = {file.read_bytes() for file in (trial / "epochs").iterdir()}
    assert len(epochs) == (1 if method == "informed" else 3)
