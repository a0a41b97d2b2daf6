import json
import os

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import greenband
from greenband.runs.trial import Trial
from greenband.scenarios.street_grid import write_plain_grid
from tests.commands import alive, bare_environment, family, running, wait_until

SMALL = ["engine=sumo", "steps=2400", "seeds=2", "validations=2", "validation_seeds=1", "checkpoint_s=0"]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGTERM")
def test_training_outlives_its_runner_and_sigterm_and_ends_in_a_table_from_sumo(shared_ray, tmp_path):
    config = write_plain_grid(tmp_path, 1, 1, 400, 120)
    run, env = tmp_path / "run", bare_environment(tmp_path / "home")

    def progress():
        return max((trial.progress for trial in Trial.read_all(run)), default=0)

    arguments = ["train", "signals", f"scenario={config.name}", "runners=1", *SMALL, "--out", run]
    with running(*arguments, cwd=tmp_path, env=env) as command:
        wait_until(progress, command)
        runner = next(process for process in family(command) if "Runner" in process.cmdline()[0])
        simulators = runner.children()
        runner.kill()
        before = progress()
        wait_until(lambda: progress() > before + 0.1, command)
        processes = family(command)
        command.terminate()
        output = command.communicate()[0]
    assert f"greenband resume {run}" in output
    assert "SIGTERM received" not in output
    assert simulators
    assert not alive(processes + simulators)
    assert not (tmp_path / "home" / "ray_results").exists()
    assert progress() < 1

    result = greenband.resume(run)
    controllers = ["plan", "actuated", "greedy", "max-pressure", "policy.safetensors"]
    assert [standing.controller for standing in result.standings] == controllers
    assert {(row["engine"], row["seed"]) for row in result.rows} == {("sumo", 0), ("sumo", 1)}
    assert greenband.evaluate(config, run, seeds=1).rows[0]["delay_s"] == result.rows[-2]["delay_s"]
    assert json.loads((run / "run.json").read_text())["versions"]["ray"].startswith("2.61")

    page = (run / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("the new policy", "Delay on validation seeds", "Replay"))

    events = EventAccumulator(str(run / "tensorboard" / "trial-000")).Reload()
    steps = [event.step for event in events.Scalars("progress")]
    assert steps == sorted(set(steps))
    validated = [event.value for event in events.Scalars("validation_cost")]
    assert len(validated) == 3
    assert result.trials[0].cost == pytest.approx(min(validated))
    for figure in ("queue", "policy_loss", "steps_per_s"):
        assert any(tag.endswith(figure) for tag in events.Tags()["scalars"])
