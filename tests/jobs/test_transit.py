import csv
import json
import time

import numpy as np
import pytest

import greenband
from greenband.errors import UserError
from greenband.jobs.transit import TransitJob, TransitSettings
from greenband.jobs.transit_chain import Chain
from greenband.policies.file import PolicyFile
from greenband.policies.transit.trained import load_chooser

SMALL = {"scenario": "city-20", "routes": 5, "max_stops": 8, "cpus": 1}


@pytest.fixture
def town(tmp_path):
    """Named stops on a ring, one name a trap for Matplotlib's formulas, and no coordinates."""
    names = ["Gare", "École", "$\\mill^$", "Park", "Pool", "Zoo"]
    folder = tmp_path / "my town"
    folder.mkdir()
    links = [f"{a},{b},1.5" for a, b in zip(names, names[1:] + names[:1], strict=True)]
    tables = {
        "nodes": ["id,terminal", *(f"{name},{name != 'Pool'}" for name in names)],
        "links": ["from,to,travel_time", *links],
        "demand": ["from,to,demand", "Gare,Zoo,9", "École,Park,1"],
    }
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(lines), encoding="utf-8")
    for name, routes in {"today": [names[:2], names[1:4], names[3:]], "tram": [names[:2]]}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"routes": routes}))
    return folder


def test_evaluate_scores_a_routes_file_and_holds_it_to_given_limits(town):
    (row,) = greenband.evaluate(town, town.parent / "today.json").rows
    assert (row["mean_trip_min"], row["route_time_min"]) == (pytest.approx(0.9 * 17.5 + 0.1 * 3), 7.5)
    assert (row["direct_share"], row["two_transfer_share"], row["feasible"]) == (0.1, 0.9, True)
    assert not greenband.evaluate(town, town.parent / "today.json", min_stops=3).rows[0]["feasible"]
    (row,) = greenband.evaluate(town, town.parent / "tram.json").rows
    assert (row["mean_trip_min"], row["feasible"]) == (None, False)


def test_a_planner_gets_a_front_from_today_s_network_with_a_line_kept(town, tmp_path, shared_ray):
    files = {"start": tmp_path / "today.json", "keep": tmp_path / "tram.json", "max_stops": 4, "space.alpha": [0, 1]}
    result = greenband.tune("transit", scenario=town, evaluations=2000, cpus=1, out=tmp_path / "run", **files)
    today, designed = result.rows
    assert designed["feasible"] and designed["cost"] <= today["cost"]
    front = list(csv.DictReader((result.folder / "front.csv").read_text().splitlines()))
    assert (float(front[0]["route_time_min"]), float(front[-1]["mean_trip_min"])) == (7.5, pytest.approx(1.65))
    for point in front:
        assert json.loads((result.folder / point["routes"]).read_bytes())["routes"][0] == ["Gare", "École"]
    assert all((result.folder / name).stat().st_size for name in ("routes.png", "front.png"))


def test_a_chain_keeps_to_its_time_and_resumes_from_a_checkpoint(tmp_path):
    job = TransitJob(TransitSettings(**SMALL, budget_s=0.3, clock="cpu"))
    job.prepare(print)
    chain, resumed, started_s = Chain(job), Chain(job), time.thread_time()
    figures = chain.step()
    assert figures["progress"] == 1
    assert 0.3 <= figures["search_s"] <= time.thread_time() - started_s
    chain.save(tmp_path)
    resumed.load(tmp_path)
    assert resumed.step() == figures


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"routes": 1}, "joining 20 stops takes 19"), ({"method": "nea"}, "need policy="), ({"alpha": 2}, "alpha=2")],
)
def test_mistakes_are_caught_before_a_run_folder_exists(tmp_path, settings, cause):
    with pytest.raises(UserError, match=cause):
        greenband.tune("transit", out=tmp_path / "run", **SMALL | settings)
    assert not (tmp_path / "run").exists()


def test_a_policy_whose_weights_do_not_fit_is_refused(tmp_path):
    PolicyFile("transit", {"layers": 1, "heads": 1, "width": 4}, {"a": np.zeros(1)}).save(tmp_path / "p.safetensors")
    with pytest.raises(UserError, match="do not fit"):
        load_chooser(tmp_path / "p.safetensors")


def test_rllib_learns_a_policy_that_beats_its_initial_weights_and_serves_nea(tmp_path, shared_ray):
    quick = {"steps": 20_000, "training_stops": 12, "layers": 1, "width": 8, "lr": 0.02, "cpus": 1}
    judging = {"validations": 1, "validation_seeds": 2, "draws": 1, "seeds": 2}
    run = greenband.train("transit", out=tmp_path / "run", **quick, **judging).folder
    _, trained = greenband.evaluate("cities", run / "initial.safetensors", run, seeds=20, draws=2).standings
    assert trained.interval[1] < 0

    def cost(method):
        chain = Chain(TransitJob(TransitSettings(**SMALL, method=method, policy=str(run), evaluations=300)))
        while (figures := chain.step())["progress"] < 1:
            pass
        return figures["cost"]

    assert cost("nea") < cost("ea")
