"""The verb `evaluate`."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from greenband.api.reporting import report_run
from greenband.api.resolving import merged_values
from greenband.api.result import Result
from greenband.errors import UserError
from greenband.jobs.job import Job, Row
from greenband.jobs.table import JOBS, job_class
from greenband.reports.findings import move_recording
from greenband.reports.progress import progress
from greenband.runs.experiment import typed_layer
from greenband.runs.folder import RunFolder, require_unused, write_whole
from greenband.runs.validation import unknown, validate
from greenband.seeds import EVALUATION_SEEDS

Location = str | os.PathLike[str]
Scorer = Callable[[Sequence[str], Sequence[int]], Iterator[Row]]


def evaluate(
    scenario: Location, *controllers: Location, out: Location | None = None, gui: bool = False, **settings: Any
) -> Result:
    """Score controllers on seeds 0..seeds-1, in SUMO unless `engine` says otherwise.

    A controller is a built-in name, a run folder, a file that a run made, or `module:Class`. Differences are from
    the first. With `out`, the settings, the results and a report are also written to that folder. With `gui`, each
    run is shown in sumo-gui, on one seed unless `seeds` says otherwise.
    """
    if not controllers:
        raise UserError("name at least one controller; `greenband list` shows the built-in ones")
    name = str(settings.get("job") or _job_for(str(Path(scenario).expanduser())))
    kind = job_class(name)
    settings = _in_gui(settings, kind) if _is_on(gui) else settings
    job = kind(validate(kind.settings_model, merged_values(name, [typed_layer({**settings, "scenario": scenario})])))
    sources = {os.fspath(given): _source(os.fspath(given), kind.controllers) for given in controllers}
    if out is not None:
        out = Path(out).expanduser()
        require_unused(out)
    job.recording = out is not None
    with closing(job):
        rows = score_all(job.evaluate, sources, job.settings.seeds)
    if out is None:
        return Result.of(job, rows)
    folder = RunFolder.create(Path(out), name, job.settings, verb="evaluate")
    for row in rows:
        move_recording(row, folder.path)
    folder.write_rows(rows)
    result = Result.of(job, rows)
    write_whole(folder.path / "summary.txt", f"{result}\n")
    text = f"{result}\n{report_run(job, folder.path, rows)}"
    return dataclasses.replace(result, text=text, folder=folder.path)


def score_all(score: Scorer, sources: Mapping[str, str], seeds: int, run: RunFolder | None = None) -> list[Row]:
    """Rows for every label and seed, in order. A run folder keeps each row as it comes, so none is run twice."""
    rows = {(row["controller"], row["seed"]): row for row in (run.rows() if run else [])}
    if run:
        run.write_rows(list(rows.values()))
    wanted = [(label, seed) for label in sources for seed in EVALUATION_SEEDS[:seeds]]
    batches: dict[tuple[int, ...], dict[str, list[str]]] = {}
    for label, source in sources.items():
        if missing := tuple(seed for seed in EVALUATION_SEEDS[:seeds] if (label, seed) not in rows):
            batches.setdefault(missing, {}).setdefault(source, []).append(label)
    with progress("Scoring") as show:
        for missing, labels in batches.items():
            for scored in score(list(labels), missing):
                for label in labels[scored["controller"]]:
                    row = rows[label, scored["seed"]] = scored | {"controller": label}
                    if run:
                        move_recording(row, run.path)
                        run.add_row(row)
                show(len(rows) / len(wanted), f"{len(rows)}/{len(wanted)} runs")
    return [rows[key] for key in wanted]


def _is_on(gui: object) -> bool:
    try:
        return TypeAdapter(bool).validate_python(gui)
    except ValidationError:
        raise UserError(f"gui is true or false, not '{gui}'") from None


def _in_gui(settings: dict[str, Any], kind: type[Job[Any]]) -> dict[str, Any]:
    if "engine" not in kind.settings_model.model_fields or settings.get("engine") not in (None, "sumo"):
        raise UserError("gui=true shows runs in SUMO, so it needs a SUMO scenario and no other engine")
    return {"seeds": 1, **settings, "engine": "sumo-gui", "cpus": 1}


def _job_for(scenario: str) -> str:
    as_path = [str(Path(scenario).absolute())] if Path(scenario).exists() else []
    for reading, name in itertools.product([*as_path, scenario], JOBS):
        if job_class(name).recognises(reading):
            return name
    if Path(scenario).exists():
        raise UserError(f"{scenario} is not a scenario that Greenband knows how to read")
    if Path(scenario).suffix or len(Path(scenario).parts) > 1:
        raise UserError(f"no such file or folder: {scenario}")
    raise UserError(unknown("scenario", scenario, [known for name in JOBS for known in job_class(name).scenarios]))


def _source(controller: str, built_in: Mapping[str, str]) -> str:
    folder = Path(controller).expanduser()
    return str(RunFolder(folder).product()) if controller not in built_in and folder.is_dir() else controller
