from types import SimpleNamespace

import pytest

from greenband.platform.recorder import RESTARTS, Recorder
from greenband.platform.resources import Share
from greenband.runs.study import Study
from tests.toy import ToySettings


@pytest.mark.parametrize(
    ("failures", "log", "status", "error"),
    [
        (1, "The actor died unexpectedly", "unfinished", None),
        (RESTARTS + 1, "Traceback:\nOSError: disk is full\n", "failed", "OSError: disk is full"),
    ],
)
def test_a_trial_fails_only_when_its_restarts_are_used_up(tmp_path, failures, log, status, error):
    study = Study(ToySettings(), tmp_path)
    trial = study.next_trial()
    (tmp_path / "log").write_text(log)
    in_tune = SimpleNamespace(config={"trial": {"number": 0}}, num_failures=failures, error_file=tmp_path / "log")
    Recorder(study, Share(1, 1, 0, 0), lambda *_: None).on_trial_error(0, [], in_tune)
    assert (trial.status, trial.error) == (status, error)
    assert study.next_trial() is (None if error else trial)
