import ipaddress
import os
import shutil
import signal

import psutil
import pytest
import ray

import greenband
from greenband.runs.trial import Trial
from tests import toy
from tests.commands import alive, bare_environment, end_all, family, running, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def assert_private(processes):
    commands = [" ".join(process.cmdline()) for process in processes]
    assert any("gcs_server" in command for command in commands)  # a Ray of its own, though another is running
    assert not [command for command in commands if "dashboard.py" in command or "ray-dashboard" in command]
    assert all(
        process.environ()["RAY_USAGE_STATS_ENABLED"] == "0" for process in processes if process.name() == "raylet"
    )
    sockets = [socket for process in processes for socket in process.net_connections("inet")]
    assert any(socket.status == psutil.CONN_LISTEN for socket in sockets)
    for address in [ipaddress.ip_address(end.ip) for socket in sockets for end in (socket.laddr, socket.raddr) if end]:
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_embedded_ray_is_private_and_survives_interruptions(shared_ray, tmp_path):
    shutil.copy(toy.__file__, tmp_path / "walker.py")
    (tmp_path / "walk.yaml").write_text(f"job: walker:ToyJob\ndiary: {tmp_path}\nlength: 30\npause_s: 0.1\n")
    run, env = tmp_path / "run", bare_environment(tmp_path / "home", RAY_ADDRESS=ray.get_runtime_context().gcs_address)
    jobs_of_the_other_ray = len(ray._private.state.jobs())

    def reached(progress):
        return lambda: any(trial.progress >= progress for trial in Trial.read_all(run))

    with running("train", "walk.yaml", "checkpoint_s=0", "--out", run, cwd=tmp_path, env=env) as command:
        wait_until(reached(0.1), command)
        processes = family(command)
        assert_private(processes)
        with pytest.raises(greenband.UserError, match="in use"):
            greenband.resume(run)
        os.killpg(command.pid, signal.SIGINT)
        output = command.communicate()[0]
    assert (command.returncode, output.splitlines()[-1]) == (
        130,
        f"Interrupted; to go on from the last checkpoint: greenband resume {run}",
    )
    assert not alive(processes)
    assert not list((tmp_path / "home").iterdir())
    assert len(ray._private.state.jobs()) == jobs_of_the_other_ray

    with running("resume", run, cwd=tmp_path, env=env) as command:
        wait_until(reached(0.7), command)
        processes = family(command)
        command.kill()
        try:  # Ray's two idle agents take a minute to notice
            wait_until(lambda: all("Agent" in process.name() for process in alive(processes)), timeout_s=30)
        finally:
            end_all(processes)

    with running("resume", run, cwd=tmp_path, env=env) as command:
        output = command.communicate()[0]
    assert output.splitlines()[-1] == f"Run folder: {run}"
    steps = [int(line) for line in (tmp_path / "1-0").read_text().split()]
    assert set(steps) == set(range(1, 31))
    assert len(steps) <= 34  # each interruption repeats only what came after its last checkpoint
