"""The run folder: everything that a command was given, and everything that came of it."""

import json
import os
import platform
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from greenband.errors import UserError
from greenband.runs.settings import Settings
from greenband.runs.yaml_text import read_mapping, to_yaml
from greenband.seeds import EVALUATION_SEEDS, TRAINING_SEEDS, VALIDATION_SEEDS

FORMAT = 1
_PACKAGES = ("greenband", "eclipse-sumo", "ray", "torch", "numba", "numpy")


def write_whole(path: Path, text: str) -> None:
    """Write a file so that a crash leaves either the old content or the new."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def require_unused(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path} exists, and is never overwritten; choose another --out, or resume it")
    parent = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise UserError(f"cannot create {path}: {parent} is not a folder that you may write to")


def fresh_path(experiment: str, scenario: str) -> Path:
    names = (Path(name).name.partition(".")[0] for name in (experiment, scenario))
    return Path("runs", "-".join([*names, f"{datetime.now():%Y%m%d-%H%M%S}", secrets.token_hex(2)]))


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, path: Path, job: str, settings: Settings, **facts: Any) -> Self:
        require_unused(path)
        try:
            path.mkdir(parents=True, exist_ok=True)
            with (path / "settings.yaml").open("x", encoding="utf-8") as file:
                file.write(to_yaml({"job": job, **settings.plain()}))
        except OSError as error:
            raise UserError(f"cannot create {path}: {error.strerror}") from None
        pools = {"evaluation": EVALUATION_SEEDS, "validation": VALIDATION_SEEDS, "training": TRAINING_SEEDS}
        record = {
            "format": FORMAT,
            "id": secrets.token_hex(4),
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            **facts,
            "seed_ranges": {name: [pool[0], pool[-1]] for name, pool in pools.items()},
            "versions": {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}},
        }
        write_whole(path / "run.json", json.dumps(record, indent=2) + "\n")
        return cls(path.resolve())

    @cached_property
    def facts(self) -> dict[str, Any]:
        try:
            facts = json.loads((self.path / "run.json").read_bytes())
            newer = facts["format"] > FORMAT
        except (OSError, ValueError, LookupError, TypeError):
            raise UserError(f"{self.path} is not a run folder: it has no readable run.json") from None
        if newer:
            raise UserError(f"{self.path} was written by a newer Greenband (run format {facts['format']})")
        return facts

    def settings(self) -> dict[str, Any]:
        return read_mapping(self.path / "settings.yaml")

    def change_settings(self, job: str, settings: Settings) -> None:
        write_whole(self.path / "settings.yaml", to_yaml({"job": job, **settings.plain()}))

    def product(self) -> Path:
        """The policy, plan or routes that the run made."""
        if "product" not in self.facts:
            raise UserError(f"{self.path} holds an evaluation, not a controller")
        file = self.path / self.facts["product"]
        if not file.exists():
            raise UserError(f"{self.path} has no {file.name} yet; finish it with `greenband resume`")
        return file

    def rows(self) -> list[dict[str, Any]]:
        """The results so far. A line that a crash cut short has no line end, and does not count."""
        file = self.path / "results.jsonl"
        lines = file.read_text(encoding="utf-8").split("\n")[:-1] if file.exists() else []
        return [json.loads(line) for line in lines]

    def write_rows(self, rows: list[dict[str, Any]]) -> None:
        write_whole(self.path / "results.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def add_row(self, row: dict[str, Any]) -> None:
        with (self.path / "results.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second command from working on this run. The lock goes with the process, however that ends."""
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise UserError(f"{self.path} is in use by another command") from None
        with lock:
            yield
