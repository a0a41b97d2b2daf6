import sys

import pytest

from greenband.api.resolving import merged_values
from greenband.jobs.eco import ResidualSettings
from greenband.platform.shipping import pack
from greenband.plugins import load_reference
from greenband.policies.eco.glosa import Glosa
from greenband.policies.eco.loading import describe_nominal, load_driver
from greenband.policies.file import PolicyFile
from greenband.runs.experiment import typed_layer
from greenband.runs.settings import relocate

TUNED = Glosa(*(2 * value for value in Glosa()))


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """Packs eco settings as typed, and gives their values as a worker gets them, in that worker's folder."""
    for name in ("tuned", "glosa"):
        (tmp_path / name).mkdir()
        PolicyFile("eco", describe_nominal("glosa", TUNED), {}).save(tmp_path / name / "policy.safetensors")
    (parcel := tmp_path / "parcel").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def ship(**typed):
        settings = ResidualSettings(**merged_values("eco", [typed_layer(typed)]))
        move = pack(settings, "eco", parcel)
        (tmp_path / "tuned" / "policy.safetensors").unlink()
        monkeypatch.chdir(parcel)
        return relocate(ResidualSettings, settings.plain(), move)

    return ship


def test_a_nominal_run_reaches_the_workers(shipped):
    assert load_driver(shipped(nominal="tuned")["nominal"]) == TUNED


def test_so_does_one_in_a_space_and_a_folder_hides_no_built_in_name(shipped):
    names = shipped(space={"nominal": ["glosa", "tuned"]})["space"]["nominal"]["grid"]
    assert [load_driver(name) for name in names] == [Glosa(), TUNED]


def test_so_does_a_nominal_class(shipped, tmp_path, request):
    (tmp_path / "coasting.py").write_text("class Coast: ...")
    load_reference("coasting:Coast")
    request.addfinalizer(lambda: sys.modules.pop("coasting"))
    assert shipped(nominal="coasting:Coast")["nominal"] == "coasting:Coast"
    assert (tmp_path / "parcel" / "coasting.py").exists()
