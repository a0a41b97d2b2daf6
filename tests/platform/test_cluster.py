import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from greenband.runs.trial import Trial
from tests import toy
from tests.commands import bare_environment, running, wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    command = [sys.executable, "-P", Path(__file__).with_name("cluster_host.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=bare_environment(folder / "home"), **pipes) as host:
        facts = json.loads(host.stdout.readline())
        host.address = facts["address"]
        host.env = bare_environment(
            folder / "home", RAY_AUTH_TOKEN=facts["token"], RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"
        )
        yield host


@pytest.fixture
def project(tmp_path):
    """A user's folder, with a module and a scenario that the cluster knows nothing of."""
    shutil.copy(toy.__file__, tmp_path / "walker.py")
    (tmp_path / "target.txt").write_text("5")
    (tmp_path / "diary").mkdir()
    (tmp_path / "study.yaml").write_text(
        f"job: walker:ToyJob\nscenario: target.txt\ndiary: {tmp_path / 'diary'}\nlength: 6\npause_s: 0.2\n"
        "checkpoint_s: 0\nspace:\n  x: [1, 2, 3, 4, 5, 6, 7, 8]\n"
    )
    return tmp_path


def test_a_study_outlives_a_node_and_its_driver(cluster, project):
    run = project / "run"
    shared = ["--address", cluster.address]

    def having(status):
        return [trial for trial in Trial.read_all(run) if trial.status == status]

    with running("tune", "study.yaml", "storage=shared", "--out", run, *shared, cwd=project, env=cluster.env) as driver:
        wait_until((project / "shared").exists, driver)
        hidden = [file.rename(f"{file}.hidden") for file in (project / "target.txt", project / "walker.py")]
        wait_until(lambda: len({trial.node for trial in having("finished")}) == 2, driver)
        victim = wait_until(lambda: [trial for trial in having("unfinished") if trial.progress < 0.5], driver)[0]
        print(victim.node, file=cluster.stdin, flush=True)
        assert cluster.stdout.readline() == "replaced\n"
        wait_until(lambda: len(having("finished")) >= 4, driver)
        driver.kill()
    before = having("finished")
    diaries = {trial.number: (project / "diary" / f"{trial.point['x']}-0").read_text() for trial in before}
    assert len(before) < 8
    for file in hidden:
        file.rename(file.with_suffix(""))

    with running("resume", run, *shared, cwd=project, env=cluster.env) as driver:
        output = driver.communicate()[0]
    assert driver.returncode == 0, output
    assert [trial.point["x"] for trial in having("finished")] == [1, 2, 3, 4, 5, 6, 7, 8]
    assert diaries == {trial.number: (project / "diary" / f"{trial.point['x']}-0").read_text() for trial in before}
    assert json.loads((run / "position.json").read_text()) == 5
    assert not (run / "checkpoints").exists()


def test_resources_that_the_cluster_lacks_are_refused(cluster, project):
    with running("tune", "study.yaml", "gpus=1", "--address", cluster.address, cwd=project, env=cluster.env) as driver:
        output = driver.communicate()[0]
    assert driver.returncode == 2
    assert output.count("\n") == 1
    assert "asks for 1 GPU and Ray has 0" in output
