"""The verb `report`, and the report at the end of a run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from greenband.errors import UserError
from greenband.jobs.job import Job, Row
from greenband.reports.findings import Findings, read_recordings
from greenband.runs.folder import write_whole

_NAME = "report.html"
_MARK = b'<meta name="generator" content="Greenband">'


def report(*runs: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Path:
    """Draw one self-contained HTML page from run folders alone, and return its path.

    `out` is a file or an existing folder. By default the page is `report.html` in the run's folder, or in the current
    one when several runs are compared. It replaces an earlier report, but no other file.
    """
    from greenband.reports.page import render_page

    if not runs:
        raise UserError("name at least one run folder")
    folders = list({Path(run).expanduser().resolve(): Path(run).expanduser() for run in runs}.values())
    page = render_page(folders)
    file = Path(out).expanduser() if out is not None else folders[0] if len(folders) == 1 else Path()
    file = file / _NAME if file.is_dir() else file
    try:
        if file.exists() and not _is_report(file):
            raise UserError(f"{file} exists and is not a report; choose another --out")
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, page)
    except OSError as error:
        raise UserError(f"cannot write {file}: {error.strerror}") from None
    return file.resolve()


def report_run(job: Job[Any], run: Path, rows: Sequence[Row], notes: Sequence[str] = (), **facts: Any) -> str:
    """Store the job's findings, draw the page, and return a line to print. A failure here loses no result."""
    about = {
        row["controller"]: job.controllers[row["controller"]] for row in rows if row["controller"] in job.controllers
    }
    try:
        findings = Findings(caption=job.caption(), metric=job.metric, columns=list(job.columns), about=about, **facts)
        findings.notes = [*job.remarks(rows), *notes]
        try:
            findings.exhibits = list(job.exhibits(run, read_recordings(run, rows)))
        finally:  # a page without the exhibits is better than none
            findings.save(run)
            page = report(run)
    except Exception as error:
        return f"The results are saved, but the report could not be drawn in full: {error!r}"
    return f"Report: {page}"


def _is_report(file: Path) -> bool:
    with file.open("rb") as page:
        return _MARK in page.read(1000)
