import shutil
import subprocess
import sys

import pytest

import greenband
from tests.roads import crossroads, flow, write


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write(tmp_path_factory.mktemp("gui"), crossroads(arm_m=40), [flow("wc", "ce")], options={"end": 15})


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="no virtual screen")
def test_a_controller_does_the_same_in_the_window(config, monkeypatch):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            monkeypatch.setenv("DISPLAY", f":{screen.stdout.readline().strip()}")
            [shown] = greenband.evaluate(config, "greedy", gui=True).rows
        finally:
            screen.terminate()
    assert shown == greenband.evaluate(config, "greedy", seeds=1).rows[0] | {"engine": "sumo-gui"}


@pytest.mark.skipif(sys.platform == "win32", reason="always has a display")
def test_without_a_display_it_says_so(config, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(greenband.UserError, match="needs a display"):
        greenband.evaluate(config, "plan", gui=True)


@pytest.mark.parametrize(("scenario", "settings"), [("city", {}), ("junction", {"engine": "fast"})])
def test_only_sumo_has_a_window(scenario, settings):
    with pytest.raises(greenband.UserError, match="needs a SUMO scenario"):
        greenband.evaluate(scenario, "plan", gui=True, **settings)
