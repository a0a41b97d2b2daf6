"""A city from its name or its folder."""

import os
from pathlib import Path

import numpy as np

from greenband.scenarios.transit.city import City, check_stop_count
from greenband.scenarios.transit.folder import GENERATED, city_files
from greenband.scenarios.transit.matrix_city import read_matrix_city
from greenband.scenarios.transit.synthetic import generate_city
from greenband.scenarios.transit.table_city import read_table_city


def load_city(name_or_folder: str | os.PathLike[str]) -> City:
    if isinstance(name_or_folder, str) and (match := GENERATED.fullmatch(name_or_folder)):
        stops = int(match[1] or 50)
        check_stop_count(stops, name_or_folder)
        return generate_city(stops, np.random.default_rng(int(match[2] or 0)), "gabriel", name_or_folder)
    folder = Path(name_or_folder)
    files, name = city_files(folder), folder.resolve().name
    if "times" in files:
        return read_matrix_city(name, files["times"], files["demand"], files.get("coords"))
    return read_table_city(name, files["nodes"], files["links"], files["demand"])
