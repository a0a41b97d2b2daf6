"""How each kind of product leaves its run folder: the table behind `serve`, `load` and `export`."""

import shutil
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from greenband.api.resolving import merged_values
from greenband.errors import UserError
from greenband.jobs.table import job_class
from greenband.policies.file import load_policy
from greenband.runs.experiment import typed_layer
from greenband.runs.folder import RunFolder
from greenband.runs.product import KEPT, Product, kept_scenario
from greenband.runs.validation import unknown, validate
from greenband.runs.yaml_text import read_mapping
from greenband.scenarios.transit.folder import city_files


class Delivery(NamedTuple):
    noun: str
    job: str  # whose model checks the settings
    settings: tuple[str, ...] = ()  # those that still matter once the run is over
    service: str = ""  # module:Class, a `Service`
    exports: Mapping[str, str] = {}  # by format: module:function, from the product and a new file to a note
    keep: Callable[[Any, Path], None] | None = None  # copies a job's scenario into a folder


def _keep_network(job: Any, folder: Path) -> None:
    job.scenario.files.write(folder).rename(folder / f"{job.scenario.name or 'scenario'}.sumocfg")


def _keep_city(job: Any, folder: Path) -> None:
    if (source := Path(job.settings.scenario)).is_absolute():
        (folder / source.name).mkdir()
        for file in city_files(source).values():
            shutil.copyfile(file, folder / source.name / file.name)


# By the job in a policy file, or else by the product's name.
DELIVERIES = {
    "signals": Delivery(
        "a signal policy",
        "signals",
        ("scenario", "routes", "signals", "decision_s", "detection_m", "timing", "model", "observation"),
        "greenband.serving.signals.service:SignalService",
        {"onnx": "greenband.exports.onnx_policy:write_onnx"},
        _keep_network,
    ),
    "plan.add.xml": Delivery(
        "a fixed-time plan",
        "timing-plan",
        ("scenario", "routes"),
        "",
        {"sumo": "greenband.exports.plan:write_additional", "csv": "greenband.exports.timing_sheet:write_timing_sheet"},
        _keep_network,
    ),
    "eco": Delivery("an eco-driving policy", "eco", ("nominal",), "greenband.serving.eco:EcoService"),
    "transit": Delivery("a bus route policy", "transit-policy", ("draws",), "greenband.serving.transit:TransitService"),
    "routes.json": Delivery(
        "a bus network",
        "transit",
        ("scenario",),
        "greenband.serving.transit:TransitService",
        {"geojson": "greenband.exports.routes:write_geojson", "csv": "greenband.exports.routes:write_stop_list"},
        _keep_city,
    ),
}
_POLICY_SUFFIX = ".safetensors"
_CONDITIONS = {"decision_s", "detection_m"}  # a policy file knows these better than its run does
_ONLY_IF_GIVEN = {"timing", "model", "observation", "nominal"}  # no file relaxes the rules or has code imported


def open_product(source: Path, given: Mapping[str, Any], others: Collection[str] = ()) -> tuple[Product, Delivery]:
    """From a run folder, a file in one, or such a file on its own. `others` are the caller's own settings."""
    file, recorded = _record_of(source.expanduser())
    if (delivery := _delivery_of(file)) is None:
        raise UserError(f"{file} is not a policy, a plan or routes that Greenband can serve or export")
    for key in given.keys() - {*delivery.settings}:
        raise UserError(unknown("setting", key, [*delivery.settings, *others]))
    dropped = _ONLY_IF_GIVEN | ({"routes", "signals"} if "scenario" in given else set())
    carried = {key: recorded[key] for key in recorded.keys() & {*delivery.settings} - dropped}
    values = carried | merged_values(delivery.job, [typed_layer(given)])
    if "scenario" in delivery.settings and "scenario" not in values:
        raise UserError(f"{file} is outside its run folder, so name its network with scenario=")
    settings = validate(job_class(delivery.job).settings_model, values)
    return Product(delivery.job, file, settings, frozenset(given)), delivery


def keep_scenario(job: Any, run: Path) -> None:
    """Copy the winner's scenario into a finished run, which can then be moved, or outlive the user's files."""
    if (delivery := _delivery_of(run / job.product)) and delivery.keep:
        winner = {key: value for key, value in read_mapping(run / "experiment.yaml").items() if key != "job"}
        job = job.with_settings(validate(job.settings_model, winner))
        shutil.rmtree(run / KEPT, ignore_errors=True)
        (run / KEPT).mkdir()
        delivery.keep(job, run / KEPT)


def _delivery_of(file: Path) -> Delivery | None:
    return DELIVERIES.get(load_policy(file).job if file.suffix == _POLICY_SUFFIX else file.name)


def _record_of(source: Path) -> tuple[Path, dict[str, Any]]:
    """The product's file, and the settings under which it was made."""
    if not source.exists():
        raise UserError(f"there is no run folder or policy file at {source}")
    run, file, recorded = source if source.is_dir() else source.parent, source, {}
    if source.is_dir() or (run / "run.json").exists():
        file, winner = RunFolder(run).product() if source.is_dir() else source, run / "experiment.yaml"
        recorded = read_mapping(winner) if winner.exists() else RunFolder(run).settings()
        if kept := kept_scenario(run):
            recorded |= {"scenario": str(kept.resolve()), "routes": ()}
    if file.suffix == _POLICY_SUFFIX:
        recorded |= {key: value for key, value in load_policy(file).description.items() if key in _CONDITIONS}
    return file, recorded
