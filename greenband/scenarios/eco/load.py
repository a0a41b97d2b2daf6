"""The approaches of a built-in name or a table."""

import random
from dataclasses import dataclass
from pathlib import Path

from greenband.errors import UserError
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.generated import generate_approaches
from greenband.scenarios.eco.table import read_approaches


@dataclass(frozen=True)
class Contexts:
    name: str
    training: list[Approach]  # in no order, so that the first few are a fair sample
    judged: list[Approach]  # a table's rows serve for both, on different seeds
    skipped: list[str]  # a table's other rows, each with the reason


def load_contexts(source: str | Path) -> Contexts:
    if source == "eco-600":
        return Contexts("eco-600", *generate_approaches(), [])
    if not (file := Path(source).expanduser()).is_file():
        raise UserError(f"no such file: {source}; eco-driving takes eco-600 or a CSV table of approaches")
    approaches, skipped = read_approaches(file)
    return Contexts(file.stem, random.Random(0).sample(approaches, len(approaches)), approaches, skipped)
