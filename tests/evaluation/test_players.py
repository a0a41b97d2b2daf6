import importlib
import os
import pickle
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from greenband import compile_notice
from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.evaluation.players import Players
from greenband.evaluation.signals import score
from greenband.scenarios.load import load_scenario

FIXTURE = Path(__file__).parents[1] / "fixtures" / "signals" / "policy.safetensors"
SCORERS = """
import logging, os, sys
from greenband import UserError

def who(seeds, engine, cpus):
    for seed in seeds:
        if seed < 0:
            raise UserError("no such seed")
        yield seed, os.getpid()

def imports(controller, seeds, engine, cpus):
    from greenband.evaluation.signals import SignalSettings, score
    from greenband.scenarios.load import load_scenario
    list(score(load_scenario("junction"), [controller], seeds, SignalSettings(decision_s=60), engine))
    yield set(sys.modules)

def one():
    return 1

def compiles(seeds, engine, cpus):
    from greenband.jit import kernel
    logging.getLogger("camera").warning("no film of %s", "seed 0")
    yield kernel(one)()
"""


@pytest.fixture
def scorers(tmp_path, monkeypatch):
    (tmp_path / "scorers.py").write_text(SCORERS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield importlib.import_module("scorers")
    del sys.modules["scorers"]


@pytest.fixture
def players():
    with closing(Players()) as players:
        yield players


def test_two_cores_give_the_outcomes_of_one_and_leave_nothing_behind(players, tmp_path, monkeypatch):
    scenario, children = load_scenario("junction"), psutil.Process().children()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def runs(cpus):
        scored = score(scenario, ["greedy", str(FIXTURE)], [5, 0, 9], SignalSettings(), "sumo", cpus, players)
        return ((name, seed, outcome.figures()) for name, seed, outcome in scored)

    on_two = runs(cpus=2)
    first = next(on_two)
    started = [each.cmdline()[-1] for each in psutil.Process().children() if each not in children]
    assert started == ["greenband.evaluation.player:Player"] * 2
    assert [first, *on_two] == list(runs(cpus=1))
    players.close()
    assert set(psutil.Process().children()) <= set(children)
    assert not list(tmp_path.iterdir())


def test_seeds_come_back_in_order_from_the_same_processes(scorers, players):
    seeds, ids = zip(*players.score(scorers.who, range(5), "sumo", 2), strict=True)
    assert seeds == (0, 1, 2, 3, 4)
    assert len(set(ids)) == 2
    assert {each for _, each in players.score(scorers.who, range(3), "sumo", 2)} == set(ids)
    assert isinstance(pickle.loads(pickle.dumps(players)), Players)


def test_two_scorings_at_once_keep_their_own_results(scorers, players):
    both = zip(*(players.score(scorers.who, seeds, "sumo", 1) for seeds in ([1, 2], [7, 8])), strict=True)
    assert [(first[0], second[0]) for first, second in both] == [(1, 7), (2, 8)]


def test_a_mistake_arrives_as_it_was_raised_and_spoils_no_later_run(scorers, players):
    with pytest.raises(UserError, match=r"^no such seed$"):
        list(players.score(scorers.who, [-1, 7], "sumo", 2))
    assert [seed for seed, _ in players.score(scorers.who, [1, 2], "sumo", 2)] == [1, 2]


def test_a_policy_brings_nothing_that_clashes_with_libsumo(scorers, players):
    (modules,) = players.score(partial(scorers.imports, str(FIXTURE)), [0], "sumo", 1)
    assert modules & {"libsumo", "torch", "ray", "pyarrow"} == {"libsumo", "torch"}


def test_the_user_hears_of_a_compilation_and_a_warning(scorers, players, capsys, caplog):
    compile_notice.announce.cache_clear()
    assert list(players.score(scorers.compiles, [0], "sumo", 1)) == [1]
    assert "Compiling kernels" in capsys.readouterr().err
    assert caplog.messages == ["no film of seed 0"]
