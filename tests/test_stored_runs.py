"""Run folders and policy files of format 1 keep opening. Never make these again: add new ones for a new format.

They come from very short runs, less their checkpoints, TensorBoard events and pages.
"""

import json
import shutil
from pathlib import Path

import pytest

import greenband

FIXTURES = Path(__file__).parent / "fixtures"
RUNS = {  # the scenario, settings and figure of each run's own table
    "signals": ("junction", {}, "delay_s"),
    "dqn": ("crossroads", {"decision_s": 3}, "delay_s"),
    "timing-plan": ("crossroads", {}, "delay_s"),
    "eco": ("eco-600", {"contexts": 2, "window_s": 60}, "co2_g"),
    "transit": ("city-12", {}, "mean_trip_min"),
    "transit-policy": ("cities", {"draws": 2, "job": "transit-policy"}, "cost"),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_gives_its_result_again_and_a_report(name, tmp_path):
    run = shutil.copytree(FIXTURES / name, tmp_path / "run")
    scenario, settings, figure = RUNS[name]
    stored = json.loads((run / "results.jsonl").read_text().splitlines()[-1])
    (row,) = greenband.evaluate(scenario, run, seeds=1, **settings).rows
    assert row[figure] == pytest.approx(stored[figure], rel=0.1)  # processors round differently
    assert stored["controller"] in greenband.report(run).read_text(encoding="utf-8")


def test_a_stored_policy_file_opens_on_its_own(tmp_path):
    policy = greenband.load(shutil.copy(FIXTURES / "signals/policy.safetensors", tmp_path), scenario="junction")
    reply = policy.step(time_s=0, vehicles={"lane": [], "position_m": [], "speed_mps": [], "standing_s": []})
    assert "G" in reply.lights["c1r1"][0]
