"""The policy file: weights and a description in one safetensors file, read without Ray, torch or pickle."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from greenband.errors import UserError

FORMAT_VERSION = 1
POLICY_NAME = "policy.safetensors"  # its name in a run folder


@dataclass(frozen=True, eq=False)
class PolicyFile:
    job: str  # "signals", "transit", ...
    description: dict[str, Any]  # what that job needs to rebuild its model, as JSON
    weights: dict[str, NDArray[Any]]

    def save(self, path: Path) -> None:
        """Replace the file in one step, so that an interruption leaves the old one whole."""
        header = json.dumps({"format": FORMAT_VERSION, "job": self.job, "description": self.description})
        weights = {name: np.array(array, order="C") for name, array in self.weights.items()}
        partial = path.with_name(path.name + ".partial")
        partial.write_bytes(safetensors.numpy.save(weights, metadata={"greenband": header}))
        partial.replace(path)


def load_policy(path: Path, job: str | None = None) -> PolicyFile:
    """Read a policy from a file or a run folder. With `job`, it must be one for that job."""
    file = path / POLICY_NAME if path.is_dir() else path
    if not file.is_file():
        raise UserError(f"there is no policy at {file}")
    try:
        with safetensors.safe_open(file, framework="numpy") as content:
            header = json.loads(content.metadata()["greenband"])
            if header["format"] > FORMAT_VERSION:
                raise UserError(f"{file} was written by a newer Greenband; upgrade to read it")
            policy = PolicyFile(str(header["job"]), dict(header["description"]), safetensors.numpy.load_file(file))
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{file} is damaged, or is not a Greenband policy file") from error
    if job and policy.job != job:
        raise UserError(f"{file} is a policy for {policy.job}, not for {job}")
    if not all(np.isfinite(array).all() for array in policy.weights.values()):
        raise UserError(f"{file} is damaged: some weights are not numbers")
    return policy
