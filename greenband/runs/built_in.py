"""The experiments that ship with Greenband. This module is quick to import."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "tune_configs"


def built_in_experiments() -> dict[str, str]:
    """Each name, with the first line of its file."""
    files = sorted(FOLDER.glob("*.yaml"), key=lambda file: file.stem)
    return {file.stem: file.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for file in files}
