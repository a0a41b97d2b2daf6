"""The searches on traffic lights, on a small street whose own plan is poor."""

import xml.etree.ElementTree as ET
from contextlib import closing
from statistics import fmean

import pytest

import greenband
from greenband.errors import UserError
from greenband.jobs.table import job_class
from greenband.plugins import load_reference
from greenband.scenarios.plan_file import read_plan
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.scenarios.tools import run_tool

QUICK = {"engine": "fast", "cpus": 1, "simulations": 64, "population": 8, "validation_seeds": 1}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """Two lights that give a busy street and two quiet ones 42 s each."""
    sides = [Street(0, (80, 80)), Street(200, (80, 80))]
    return write_street_grid(tmp_path_factory.mktemp("street"), "street", sides, [Street(0, (600, 400))], 600)


@pytest.fixture(scope="module")
def make_job(config):
    jobs = {}

    def make(name, **settings):
        checked = job_class(name).settings_model(scenario=str(config), **QUICK | settings)
        jobs[name] = jobs[name].with_settings(checked) if name in jobs else job_class(name)(checked)
        return jobs[name]

    return make


def search(job, folder, state=None):
    """Run a job's task up to the choice in SUMO, and return its product."""
    with closing(load_reference(job.task)(job)) as task:
        if state:
            task.load(state)
        while task.state.searching:
            task.step()
        task.write(folder)
    return folder / job.product


def delay_s(job, controller):
    return fmean(row["delay_s"] for row in job.evaluate([str(controller)], range(4)))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("timing-plan", {}),
        ("timing-plan", {"method": "balancing"}),
        ("timing-plan", {"method": "annealing", "vote": True}),
        ("local-mdp", {}),
        ("rule", {"simulations": 16}),
    ],
)
def test_each_working_method_beats_the_plan(make_job, tmp_path, name, settings):
    job = make_job(name, **settings)
    assert delay_s(job, search(job, tmp_path)) < 0.8 * delay_s(job, "plan")


@pytest.mark.parametrize("settings", [{"method": "balancing"}, {"method": "annealing", "vote": True}])
def test_the_printed_methods_have_no_offsets(make_job, tmp_path, settings):
    job = make_job("timing-plan", as_printed=True, simulations=12, **settings)
    assert [program.offset_s for program in read_plan(search(job, tmp_path), job.scenario).values()] == [0, 0]


def test_a_plan_with_a_shorter_cycle_is_among_the_finalists(make_job):
    job = make_job("timing-plan", method="balancing", common_cycle=True)
    with closing(load_reference(job.task)(job)) as task:
        while task.state.searching:
            task.step()
    cycles_s = [job.space.common_cycle_s(finalist) for finalist in task.state.finalists]
    assert min(cycles_s) <= 0.75 * job.space.common_cycle_s(task.state.search.best)


def test_a_local_mdp_is_refused_on_other_lights(make_job, tmp_path):
    policy = search(make_job("local-mdp", as_printed=True, simulations=8), tmp_path)
    assert delay_s(make_job("local-mdp"), policy) > 0
    with pytest.raises(UserError, match="made for other lights"):
        delay_s(make_job("local-mdp", signals=["c1r1"]), policy)


def test_a_search_goes_on_from_its_checkpoint_as_if_it_had_not_stopped(make_job, tmp_path, monkeypatch):
    job = make_job("timing-plan", simulations=100)
    whole = search(job, tmp_path).read_text()
    monkeypatch.setattr("greenband.jobs.light_search_task._STEP_S", 0)
    with closing(load_reference(job.task)(job)) as task:
        for _ in range(5):
            task.step()
        assert task.state.searching
        task.save(tmp_path)
    assert search(job, tmp_path, state=tmp_path).read_text() == whole


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"locked": "c1r2"}, "did you mean 'c"),
        ({"min_green_s": {"c9r1": 12}}, "no traffic light 'c9r1'"),
        ({"locked": "c1r1,c2r1"}, "nothing to time"),
        ({"vote": True}, "needs method=annealing"),
    ],
)
def test_mistakes_are_refused_before_any_work(config, tmp_path, settings, message):
    with pytest.raises(UserError, match=message):
        greenband.tune("timing-plan", scenario=config, out=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_tune_writes_a_plan_that_plain_sumo_runs_with_the_reported_delay(shared_ray, config, tmp_path):
    rules = {"locked": "c2r1", "min_cycle_s": 50, "max_cycle_s": 50, "min_green_s": 12}
    result = greenband.tune("timing-plan", scenario=config, out=tmp_path / "run", seeds=1, **QUICK, **rules)
    plan = tmp_path / "run" / "plan.add.xml"
    (logic,) = ET.parse(plan).iter("tlLogic")
    durations_s = {phase.get("state"): int(phase.get("duration")) for phase in logic}
    assert logic.get("id") == "c1r1"
    assert sum(int(phase.get("duration")) for phase in logic) == 50
    assert 12 <= durations_s["GGgrrrGGgrrr"] < durations_s["rrrGGgrrrGGg"]

    trips = ["--tripinfo-output", tmp_path / "trips.xml", "--tripinfo-output.write-unfinished"]
    run_tool("sumo", "-c", config, "-a", plan, "--seed", 0, *trips, "--tripinfo-output.write-undeparted")
    delays_s = [float(t.get("timeLoss")) + float(t.get("departDelay")) for t in ET.parse(trips[1]).iter("tripinfo")]
    own, ours = (row["delay_s"] for row in result.rows)
    assert fmean(delays_s) == pytest.approx(ours, abs=0.01)
    assert ours < own
    assert greenband.evaluate(config, result.folder, seeds=1).rows[0]["delay_s"] == ours
