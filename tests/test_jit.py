import os
import subprocess
import sys

import pytest

# Each process waits for the other, so that both find the cache empty unless one waits for the lock.
RACE = """
import sys, time
from pathlib import Path
from greenband.jit import kernel

@kernel
def double(x):
    return 2 * x

Path(sys.argv[1]).touch()
while not Path(sys.argv[2]).exists():
    time.sleep(0.01)
print(double(21))
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "race.py").write_text(RACE)
    return tmp_path


def start(folder, *arguments, **variables):
    command, pipes = [sys.executable, "race.py", *arguments], {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=folder, env=os.environ | variables, text=True, **pipes)


def test_of_two_processes_that_start_together_one_compiles(folder):
    outputs = [process.communicate(timeout=120)[0] for process in [start(folder, *"ab"), start(folder, *"ba")]]
    assert sorted(outputs) == ["42\n", "Compiling kernels (once per installation)...\n42\n"]


def test_with_nowhere_to_keep_kernels_the_remedy_is_named(folder):
    only_there = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": os.devnull}
    assert "set NUMBA_CACHE_DIR" in start(folder, *"aa", **only_there).communicate(timeout=120)[0]
