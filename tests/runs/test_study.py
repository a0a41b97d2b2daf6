import itertools

import pytest

from greenband import UserError
from greenband.runs.study import Study, mean_cost
from greenband.runs.validation import validate
from tests.toy import ToySettings

RANGES = {"x": {"uniform": [0, 10]}, "pause_s": {"loguniform": [0.01, 100]}}
SEARCHERS = ["random", "optuna", "annealing", "evolution"]


def study(folder, **settings):
    return Study(validate(ToySettings, settings), folder)


def work(study, limit=None):
    """Do as Tune would, and return the trials that were run."""
    done = []
    for trial in itertools.islice(iter(study.next_trial, None), limit):
        trial.status = "finished"
        trial.cost = 1 + abs(trial.point.get("x", 0) - 8) + abs(trial.point.get("pause_s", 0) - 1) / 10
        trial.save(study.run)
        done.append(trial)
    return done


def test_a_grid_is_crossed_with_draws_and_every_point_gets_the_same_seeds(tmp_path):
    space = {"length": [1, 2], "x": {"uniform": [4, 5]}}
    trials = work(study(tmp_path, space=space, samples=3, repeats=2, seed=7))
    assert [(trial.point["length"], trial.point["seed"]) for trial in trials] == [(1, 7), (1, 8), (2, 7), (2, 8)] * 3
    assert len({trial.point["x"] for trial in trials}) == 6


def test_runs_with_different_seeds_share_no_chain(tmp_path):
    seeds = [trial.point["seed"] for seed in (0, 1) for trial in work(study(tmp_path / str(seed), chains=3, seed=seed))]
    assert len(set(seeds)) == 6


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_a_resumed_study_goes_on_as_if_never_stopped(tmp_path, searcher):
    settings = {"space": RANGES, "searcher": searcher, "samples": 14}
    whole = work(study(tmp_path / "whole", **settings))
    parts = work(study(tmp_path / "parts", **settings), limit=6) + work(study(tmp_path / "parts", **settings))
    assert parts == whole
    assert [trial.number for trial in whole] == list(range(14))


@pytest.mark.parametrize("searcher", SEARCHERS[1:])
def test_searchers_learn_from_their_costs(tmp_path, searcher):
    def late_cost(searcher):
        return mean_cost(work(study(tmp_path / searcher, space=RANGES, searcher=searcher, samples=60))[-20:])

    assert late_cost(searcher) < 0.7 * late_cost("random")


def test_a_searcher_waits_for_its_round_and_outlives_a_failure(tmp_path):
    searching = study(tmp_path, space=RANGES, searcher="optuna", samples=8)
    first = list(iter(searching.next_trial, None))
    assert (len(first), searching.handed_out) == (4, False)
    for trial in first:
        trial.status = "failed"
    assert len(work(searching)) == 4
    assert searching.handed_out


def test_a_huge_study_is_refused(tmp_path):
    with pytest.raises(UserError, match="1,000,000 trials"):
        study(tmp_path, space={name: list(range(1, 101)) for name in ("x", "length", "pause_s")})
