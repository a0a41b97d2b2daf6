import pytest

from greenband import UserError
from greenband.api.resolving import job_name, merged_values
from greenband.jobs.signals import SignalsSettings
from greenband.runs.experiment import read_experiment, typed_layer
from greenband.runs.validation import validate
from greenband.runs.yaml_text import parse_assignment, read_mapping, to_yaml


def settings_of(experiment, *assignments, verb="tune"):
    layers = [*read_experiment(str(experiment), verb), typed_layer(dict(map(parse_assignment, assignments)))]
    return validate(SignalsSettings, merged_values(job_name(layers), layers))


def test_later_layers_win_and_paths_start_at_their_own_file(tmp_path):
    (tmp_path / "town.sumocfg").touch()
    (tmp_path / "base.yaml").write_text("extends: signals\nscenario: town.sumocfg\nseeds: 3\nlr: 1e-4\n")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\nseeds: 4\ntune:\n  seeds: 5\n  timing: resco\n")
    settings = settings_of(tmp_path / "mine.yaml", "timing=safe")
    assert (settings.scenario, settings.lr) == (str(tmp_path / "town.sumocfg"), 0.0001)
    assert (settings.seeds, settings.timing) == (5, "safe")
    assert settings_of(tmp_path / "mine.yaml", verb="train").seeds == 4


def test_the_users_own_scenario_comes_before_a_built_in_name_and_another_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid").mkdir()
    assert settings_of("signals", "scenario=grid").scenario == "grid"
    (tmp_path / "grid" / "town.sumocfg").touch()
    assert settings_of("signals", "scenario=grid").scenario == str(tmp_path / "grid")


def test_a_typed_value_takes_its_setting_out_of_the_space(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: signals\nspace:\n  lr: [0.1, 0.2]\n  clip: [0.1, 0.2]\n")
    settings = settings_of(tmp_path / "mine.yaml", "lr=0.5", "space.hidden={randint: [8, 16]}")
    assert (settings.lr, list(settings.space)) == (0.5, ["clip", "hidden"])


@pytest.mark.parametrize("typed", ["signals=010,12_34,no,1:30,247", "signals=[010, 12_34, no, 1:30, 247]"])
def test_ids_that_look_like_numbers_stay_as_typed(typed, tmp_path):
    settings = settings_of("signals", typed)
    assert settings.signals == ("010", "12_34", "no", "1:30", "247")
    (tmp_path / "saved.yaml").write_text(to_yaml(settings.plain()))
    assert validate(SignalsSettings, read_mapping(tmp_path / "saved.yaml")).plain() == settings.plain()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "mine.yaml").write_bytes("# Köln\r\nextends: signals\r\n\r\nsteps: 1e6\r\n".encode(encoding))
    assert settings_of(tmp_path / "mine.yaml").steps == 1_000_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: signals\nseeds: 1\nseeds: 2", "line 3: 'seeds' is given twice"),
        ("extends: signals\nseeds: [1", "mine.yaml, line 2"),
        ("extends: mine.yaml", "extends itself"),
        ("- a list", "should hold settings"),
        ("seeds: 3", "as in 'extends: signals'"),
        ("extends: signals\nTiming: safe", "did you mean 'timing'"),
        ("extends: signals\nlr: 0,01", "lr=0,01: input should be a valid number"),
        ("extends: signals\nspace: {hiden: [1]}", "did you mean 'hidden'"),
        ("extends: signals\nspace: {lr: {uniform: [-1, 1]}}", "lr=-1.0: input should be greater than 0"),
        ("extends: signals\nspace: {hidden: {uniform: [8, 16]}}", "use randint"),
        ("extends: signals\nspace: {lr: {uniform: [2, 1]}}", "from low to high"),
        ("extends: signals\nspace: {cpus: [1, 2]}", "belongs to the whole study"),
        ("extends: signals\nstorage: s3://key:secret@bucket", "^(?!.*secret).*put its keys in the environment"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        settings_of(tmp_path / "mine.yaml")
