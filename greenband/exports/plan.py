"""A fixed-time plan as a SUMO additional file."""

import shutil
from pathlib import Path

from greenband.counting import counted
from greenband.runs.product import Product
from greenband.scenarios.load import load_scenario
from greenband.scenarios.plan_file import read_plan


def write_additional(product: Product, file: Path) -> str:
    """The very file that SUMO scored, once it has been checked against the network."""
    scenario = load_scenario(product.settings.scenario, product.settings.routes)
    count = len(read_plan(product.file, scenario))
    shutil.copyfile(product.file, file)
    listed = ",".join([*scenario.files.names("additional-files"), file.name])
    lights = counted(len(scenario.lights), "light")
    return f"Programs for {count} of {lights}. Have SUMO load it last: --additional-files {listed}"
