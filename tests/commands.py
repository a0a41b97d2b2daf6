"""Running the command line as a user would, in a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil


def bare_environment(home, **extra):
    """No Ray variable and an empty home, so that whatever keeps Ray in its place is the product's own doing."""
    home.mkdir(exist_ok=True)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "PYTHONPATH"))}
    return kept | {"HOME": str(home), "USERPROFILE": str(home)} | extra


@contextmanager
def running(*arguments, cwd, env):
    """The command, in a process group of its own as in a terminal."""
    command = [sys.executable, "-P", "-m", "greenband", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                end_all([*family(process), psutil.Process(process.pid)])


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def end_all(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def alive(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if lives(process)]


def wait_until(condition, process=None, timeout_s=420):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert process is None or process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value
