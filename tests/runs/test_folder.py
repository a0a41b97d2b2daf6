import json

import pytest

from greenband import UserError
from greenband.api.evaluation import score_all
from greenband.runs.folder import RunFolder
from tests.toy import ToySettings


@pytest.fixture
def run(tmp_path):
    return RunFolder.create(tmp_path / "run", "toy", ToySettings(), product="position.json")


def test_a_run_is_never_overwritten(run):
    with pytest.raises(UserError, match="never overwritten"):
        RunFolder.create(run.path, "toy", ToySettings(x=2))
    assert run.settings()["x"] == 1


def test_a_later_format_is_refused(run):
    (run.path / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer Greenband"):
        run.product()


def test_scoring_goes_on_from_the_last_whole_row(run):
    asked = []

    def score(controllers, seeds):
        for controller in controllers:
            for seed in seeds:
                asked.append((controller, seed))
                yield {"controller": controller, "seed": seed}

    (run.path / "results.jsonl").write_text('{"controller": "a", "seed": 0}\n{"controller": "a", "se')
    rows = score_all(score, {"a": "a.file", "b": "b.file"}, 2, run)
    assert asked == [("a.file", 1), ("b.file", 0), ("b.file", 1)]
    assert rows == run.rows() == [{"controller": name, "seed": seed} for name in "ab" for seed in (0, 1)]
