import json
import shutil

import pytest

import greenband
from greenband.errors import UserError
from tests.delivered import finished_run


def make_run(folder, nodes):
    """The city's files are gone by the time that it is exported."""
    (city := folder / "town").mkdir()
    (city / "nodes.csv").write_text(nodes, encoding="utf-8")
    (city / "links.csv").write_text("from,to,travel_time\n=A,Süd,2\nSüd,C,3.5\n", encoding="utf-8")
    (city / "demand.csv").write_text("from,to,demand\n=A,C,5\n")
    routes = json.dumps({"routes": [["=A", "Süd", "C"]]})
    run = finished_run(folder / "run", "transit", lambda job, file: file.write_text(routes), scenario=str(city))
    shutil.rmtree(city)
    return run


def test_routes_become_lines_and_a_sheet(tmp_path):
    run = make_run(tmp_path, "id,lat,lon\n=A,48.1,-11.5\nSüd,48.2,-11.6\nC,48.3,-11.7\n")
    (line,) = json.loads(greenband.export(run, "geojson").file.read_bytes())["features"]
    assert line["geometry"] == {"type": "LineString", "coordinates": [[-11.5, 48.1], [-11.6, 48.2], [-11.7, 48.3]]}
    assert line["properties"] == {"route": 1, "stops": ["=A", "Süd", "C"], "time_min": 5.5}
    assert greenband.export(run, "CSV").file.read_text(encoding="utf-8-sig").splitlines() == [
        "route,order,stop,time_min,lon,lat",
        "1,1,'=A,0,-11.5,48.1",
        "1,2,Süd,2,-11.6,48.2",
        "1,3,C,5.5,-11.7,48.3",
    ]


def test_geojson_needs_coordinates(tmp_path):
    with pytest.raises(UserError, match="no coordinates"):
        greenband.export(make_run(tmp_path, "id\n=A\nSüd\nC\n"), "geojson")
