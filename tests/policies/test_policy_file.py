import numpy as np
import pytest
import safetensors.numpy

from greenband.errors import UserError
from greenband.policies import file
from greenband.policies.file import POLICY_NAME, PolicyFile, load_policy

POLICY = PolicyFile("signals", {"hidden": 3}, {"weight": np.arange(6, dtype=np.float32).reshape(2, 3).T})


def test_a_policy_comes_back_from_its_file_or_its_run_folder(tmp_path):
    POLICY.save(tmp_path / POLICY_NAME)
    for path in (tmp_path, tmp_path / POLICY_NAME):
        loaded = load_policy(path, "signals")
        assert loaded.description == {"hidden": 3}
        assert np.array_equal(loaded.weights["weight"], POLICY.weights["weight"])


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-4], lambda b: b"", lambda b: b"text", lambda b: safetensors.numpy.save(POLICY.weights)]
)
def test_a_damaged_or_foreign_file_is_named_as_such(tmp_path, damage):
    POLICY.save(path := tmp_path / "policy")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match="damaged, or is not a Greenband policy"):
        load_policy(path, "signals")


def test_other_refusals_name_their_cause(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="no policy at"):
        load_policy(tmp_path, "signals")
    POLICY.save(tmp_path / POLICY_NAME)
    with pytest.raises(UserError, match="for signals, not for transit"):
        load_policy(tmp_path, "transit")
    monkeypatch.setattr(file, "FORMAT_VERSION", 0)
    with pytest.raises(UserError, match="newer Greenband"):
        load_policy(tmp_path, "signals")
