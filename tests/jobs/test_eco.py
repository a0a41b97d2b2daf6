import json

import pytest

import greenband
from greenband.envs.eco.training import slots_per_case
from greenband.evaluation.eco_savings import change, groups, totals_by_controller
from greenband.jobs.eco import EcoJob, GlosaJob, GlosaSettings, ResidualSettings
from greenband.jobs.glosa_search import GlosaSearch
from greenband.platform.rllib.eco import configure
from greenband.policies.eco.glosa import Glosa
from greenband.policies.eco.loading import load_driver
from greenband.policies.file import load_policy
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.generated import generate_approaches
from greenband.seeds import VALIDATION_SEEDS

TABLE = (
    "name,lanes,length_m,limit_mps,inflow_vph,green_share\nA,1,200,13,800,0.45\nB,2,150,11,300,0.5\nC,0,90,13,9,0.5\n"
)


def test_evaluating_a_table_gives_the_figures_the_split_and_the_rows_left_out(tmp_path):
    (tmp_path / "roads.csv").write_text(TABLE)
    result = greenband.evaluate(tmp_path / "roads.csv", "idm", "glosa", adoption=1, window_s=200, out=tmp_path / "out")
    idm, glosa = result.rows
    assert idm["engine"] == "sumo" and idm["vehicles"] == glosa["vehicles"] == glosa["arrived"]
    assert all(glosa[name] < idm[name] for name in ("co2_g", "phemlight_co2_g", "delay_s", "stops"))
    assert {"sumo_co2_g", "throughput", "jerk_mps3"} <= set(idm)
    assert all(text in str(result) for text in ("heavy", "other", "line 4: the number of lanes is 0"))
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "kerb lane" in page and "Lower in 2 of 2 approaches" in page and "one run" not in page.lower()


def test_a_road_on_which_nobody_comes_is_still_reported(tmp_path):
    (table := tmp_path / "quiet.csv").write_text("lanes,length_m,limit_mps,inflow_vph,green_share\n1,100,13,1,0.5\n")
    result = greenband.evaluate(table, "idm", "glosa", window_s=40, engine="fast", out=tmp_path / "out")
    assert [row["vehicles"] for row in result.rows] == [0, 0]
    assert str(result).splitlines()[-1].startswith("Report: ")


def test_a_collision_on_one_seed_of_many_is_told():
    rows = [{"controller": "mine", "collisions": count, "red_runs": 0} for count in (0, 0, 0, 1)]
    [remark] = EcoJob(ResidualSettings()).remarks(rows)
    assert remark == "mine had 1 collision and 0 red lights run, over all seeds."


def test_keeping_the_initial_weights_is_told(tmp_path):
    job = EcoJob(ResidualSettings())
    (tmp_path / "initial.safetensors").write_bytes(b"first")
    for policy, lines in (b"first", 1), (b"trained", 0):
        (tmp_path / job.product).write_bytes(policy)
        assert len(list(job.conclude(tmp_path, []))) == lines


def test_training_has_more_slots_for_larger_approaches():
    assert slots_per_case(generate_approaches()[0]) == 32
    assert slots_per_case([Approach(900, 4, 0, 10, 900, 30, 30)]) > 900 / 10  # one vehicle enters each second


def test_a_mistyped_controller_gets_a_suggestion():
    with pytest.raises(greenband.UserError, match="did you mean 'glosa'"):
        greenband.evaluate("eco-600", "idm", "glossa")


def test_savings_pool_the_scenarios_and_seeds():
    def row(controller, co2_g):
        labels = {"name": ["a", "b"], "adoption": [1, 1], "heavy": [True, False]}
        same = {name: [10, 10] for name in ("vehicles", "phemlight_co2_g", "travel_time_s", "throughput")}
        return {"controller": controller, "scenarios": labels | same | {"co2_g": co2_g, "least_co2_g": [50, 50]}}

    totals = totals_by_controller([row("idm", [300, 100])] * 2 + [row("mine", [200, 100]), row("mine", [180, 120])])
    found = change(totals["mine"], totals["idm"], groups(totals["idm"])[1, "all"])
    assert (found.co2, found.worse, found.bound, found.travel_time) == pytest.approx((-0.25, 0.5, -0.75, 0))


def test_tuning_glosa_gives_a_controller(tmp_path):
    search = GlosaSearch(GlosaJob(GlosaSettings(rounds=2, population=2, approaches=2, window_s=60)))
    assert [search.step()["progress"] for _ in range(2)] == [0.5, 1]
    search.write(tmp_path)
    assert isinstance(tuned := load_driver(tmp_path), Glosa) and tuned != pytest.approx(Glosa())


def test_the_study_learns_from_scratch_and_draws_its_figures(shared_ray, tmp_path):
    small = {"steps": 300_000, "cases": 8, "minibatch": 256, "contexts": 3, "window_s": 60, "adoption": 1, "cpus": 1}
    result = greenband.tune("eco-study", out=tmp_path / "run", validations=1, **small)
    study = json.loads((result.folder / "study.json").read_bytes())
    assert {row["controller"] for row in study["rows"]} == {"idm", "glosa", "MRTL", "MTL"}
    scratch, job = result.trials[1], EcoJob(ResidualSettings(window_s=60, adoption=1))
    assert scratch.cost < 0.98 * job.cost(scratch.folder(result.folder) / "initial.safetensors", VALIDATION_SEEDS[:1])
    assert not any(point["collisions"] or point["red_runs"] for point in study["noise"])
    assert all((result.folder / f"{name}.png").stat().st_size for name in ("contexts", "noise", "trajectories"))


def test_polishing_moves_only_the_residuals_output_layer(shared_ray, tmp_path, monkeypatch):
    monkeypatch.setattr("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", str(tmp_path))
    settings = ResidualSettings(steps=8000, cases=4, window_s=100, polishing=0.5)
    algorithm, weights = configure(EcoJob(settings)).build_algo(), []
    for _ in ("ppo", "polishing"):
        algorithm.train()
        algorithm.write_policy(tmp_path / "policy.safetensors")
        weights.append(load_policy(tmp_path, "eco").weights)
    algorithm.stop()
    moved = {name for name in weights[0] if (weights[0][name] != weights[1][name]).any()}
    assert moved == {"heads.weight", "heads.bias"}
