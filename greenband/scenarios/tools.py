"""Running SUMO's own programs."""

import re
import shutil
import subprocess
from pathlib import Path

import sumo

from greenband.errors import UserError


def run_tool(name: str, *arguments: object, folder: Path | None = None) -> None:
    """Run one of the programs in SUMO's wheel, such as netconvert. What it rejects becomes a UserError."""
    program = shutil.which(name, path=Path(sumo.SUMO_HOME, "bin"))
    run_checked([str(program), *map(str, arguments)], folder)


def run_checked(command: list[str], folder: Path | None) -> str:
    """Return the output of a process that reports faults as SUMO does."""
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode:
        raise UserError(first_error(result.stderr) or f"SUMO stopped with status {result.returncode}")
    return result.stdout


def first_error(log: str) -> str:
    """SUMO's first error with its continuation lines, as one line; empty if there is none."""
    error = re.search(r"^Error: (.*(?:\n .*)*)", log, re.MULTILINE)
    return f"SUMO: {' '.join(error[1].split())}" if error else ""
