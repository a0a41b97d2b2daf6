import json
import signal
import subprocess
import sys

import pytest

import greenband
from greenband.cli import main
from greenband.jobs.table import JOBS, job_class
from greenband.scenarios.builtin import junction
from greenband.scenarios.tools import run_tool


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setitem(sys.modules, "greenband.platform.tuner", None)  # getting as far as Ray is an error

    def run(line):
        monkeypatch.setattr(sys, "argv", ["greenband", *line.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train signls", "did you mean 'signals'?"),
        ("train absent.yaml", "no such experiment file"),
        ("train signals senario=grid", "did you mean 'scenario'?"),
        ("train signals grid", "write key=value"),
        ("train signals timing=fast", "'safe' or 'resco'"),
        ("train signals scenario=absent.sumocfg", "absent.sumocfg"),
        ("train signals scenario=broken.sumocfg", "broken.sumocfg"),
        ("train signals scenario=junction engine=fats", "did you mean 'fast'?"),
        ("train signals scenario=junction signals=c9r9", "no traffic light 'c9r9'"),
        ("train signals cpus=4096", "may use only"),
        ("train signals cpus=1 runners=1", "needs cpus=2"),
        ("tune timing-plan runners=1", "does not use"),
        ("train signals algorithm=absent:configure", "absent"),
        ("train signals --out .", "never overwritten"),
        ("train signals --address nonsense", "HOST:PORT"),
        ("train signals out=here", "write --out here"),
        ("train signals space.lr=[0.1,0.2]", "`tune` searches"),
        ("evaluate junction plan --out broken.sumocfg/results", "not a folder that you may write to"),
        ("resume .", "not a run folder"),
        ("serve absent", "no run folder or policy file at absent"),
        ("serve . token=secret", "GREENBAND_TOKEN"),
        ("serve . port=80", "write --port 80"),
        ("export . --to csv", "not a run folder"),
        ("export broken.sumocfg --to onnx", "is not a policy"),
        ("evaluate corridr plan", "did you mean 'corridor'?"),
        ("evaluate junction plan greddy", "did you mean 'greedy'?"),
        ("evaluate junction seeds=2", "at least one controller"),
    ],
)
def test_a_mistake_is_one_line_before_ray_starts(command, tmp_path, line, message):
    (tmp_path / "broken.sumocfg").write_text("<configuration><input>")
    status, out, err = command(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (tmp_path / "runs").exists()


def test_a_network_without_lights_is_refused(command, tmp_path):
    run_tool("netgenerate", "--grid", "--grid.number", "2", "-o", "bare.net.xml", folder=tmp_path)
    (tmp_path / "cars.rou.xml").write_text('<routes><trip id="a" depart="0" from="A0A1" to="A1B1"/></routes>')
    status, _, err = command("train signals scenario=bare.net.xml routes=cars.rou.xml")
    assert (status, err) == (2, "error: the network of bare has no traffic lights\n")


@pytest.mark.parametrize("section", ["scenarios", "controllers"])
def test_the_list_holds_what_the_jobs_have(section):
    theirs = {name: line for job in JOBS for name, line in getattr(job_class(job), section).items()}
    assert greenband.catalog()[section] == theirs


def test_listing_an_experiment_shows_its_settings(command):
    assert "timing=safe" in command("list signals")[1]


@pytest.mark.parametrize(("argument", "expected"), [("list", "max-pressure"), ("--help", "serve")])
def test_help_and_list_import_nothing_heavy(argument, expected):
    heavy = ("ray", "torch", "numba", "numpy", "scipy", "sumolib", "matplotlib", "fastapi", "greenband.jobs.job")
    forbidding = f"import sys; sys.modules.update(dict.fromkeys({heavy})); from greenband.cli import main; main()"
    assert expected in subprocess.check_output([sys.executable, "-c", forbidding, argument], text=True)


def test_rules_need_neither_ray_nor_torch_and_json_is_all_that_is_printed(tmp_path):
    config = junction(tmp_path)
    before = set(tmp_path.iterdir())
    forbidding = "import sys; sys.modules.update(ray=None, torch=None); from greenband.cli import main; main()"

    def output(*arguments):
        return subprocess.check_output([sys.executable, "-c", forbidding, *arguments], text=True, cwd=tmp_path)

    rows = [json.loads(line) for line in output("evaluate", config, "plan", "greedy", "seeds=1", "--json").splitlines()]
    assert [(row["controller"], row["engine"], row["seed"]) for row in rows] == [
        ("plan", "sumo", 0),
        ("greedy", "sumo", 0),
    ]
    assert all(row.keys() >= {"delay_s", "travel_time_s", "vehicles", "gridlock"} for row in rows)
    assert set(tmp_path.iterdir()) == before
