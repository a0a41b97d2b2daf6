import numpy as np
import pytest

from greenband.errors import UserError
from greenband.scenarios.transit.load import load_city
from greenband.scenarios.transit.route_files import read_routes, write_routes
from greenband.scenarios.transit.synthetic import PLANS, generate_city

TABLES = {
    "nodes.csv": "id,lat,lon,terminal\nGare,48.1,2.1,1\nÉcole,48.2,2.2,0\nOld Mill,48.3,2.1,1\n",
    "links.csv": "from,to,travel_time\nGare,École,1.5\nÉcole,Old Mill,2\n",
    "demand.csv": "from,to,demand\nGare,Old Mill,10\n",
}
MATRICES = {
    "TownTravelTimes.txt": "0 1.5 Inf\n1.5 0 2\nInf 2 0\n",
    "TownDemand.txt": "0 0 10\n0 0 0\n0 0 0\n",
    "TownCoords.txt": "0 0\n1 1\n2 0\n",
}
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "continental": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "title and gaps": lambda text: "3 stops: demand and time from stop to stop\n\n" + text.replace("\n", "\n\n"),
    "asides": lambda text: text.replace("terminal", "is_terminus (1/0)").replace("travel_time", "travel time [mins]"),
    "capitals": lambda text: text.upper(),
}


def folder_of(path, files):
    for name, text in files.items():
        (path / name).write_bytes(text.encode())
    return path


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("files", [TABLES, MATRICES])
def test_files_as_people_save_them_give_the_same_city(tmp_path, files, form):
    city = load_city(folder_of(tmp_path, {name: SAVED_AS[form](text) for name, text in files.items()}))
    assert city.link_min.tolist() == [[np.inf, 1.5, np.inf], [1.5, np.inf, 2], [np.inf, 2, np.inf]]
    assert city.demand[0, 2] == city.demand.sum() == 10
    assert city.terminal.tolist() == [True, files is MATRICES, True]
    assert city.position.shape == (3, 2)


@pytest.mark.parametrize("rows", ["Gare;École;1,250\nÉcole;Gare;0,5", "Gare;École;1.250\nÉcole;Gare;0.500"])
def test_a_file_s_other_numbers_settle_what_a_mark_means(tmp_path, rows):
    assert load_city(folder_of(tmp_path, TABLES | {"demand.csv": f"from;to;demand\n{rows}"})).demand[0, 1] == 1.25


def test_coordinates_may_begin_with_a_count(tmp_path):
    city = load_city(folder_of(tmp_path, MATRICES | {"TownCoords.txt": "3\n" + MATRICES["TownCoords.txt"]}))
    assert (city.ids, city.position[2].tolist()) == ((1, 2, 3), [2, 0])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("links.csv", "from,to,time (s)\nGare,École,90\n", "no column travel_time"),
        ("links.csv", "from,to,time\nGare,Pool,1\n", "line 2: the city has no stop 'Pool'"),
        ("links.csv", "from,to,time\nGare,École,soon\n", "'soon' is not a number"),
        ("links.csv", "from,to,time\nGare,École,0\n", "above 0"),
        ("links.csv", "from,to,time\nGare,École,1,5\n", "more cells than the header"),
        ("links.csv", "from,to,time\nGare,École,1\nÉcole,Gare,1\nÉcole,Old Mill,2\n", "line 4: .* no way back"),
        ("demand.csv", "from;to;demand\nGare;École;1,200\n", "could be 1200 or 1.2000"),
        ("demand.csv", "As of 1.2\nfrom;to;demand;day\nGare;École;1.200;1.2\n", "could be 1200 or 1.2000"),
        ("demand.csv", "from,to,demand\nGare,Gare,5\n", "no demand"),
        ("nodes.csv", "id\nGare\nGare\n", "listed twice"),
        ("nodes.csv", "id\n" + "\n".join(map(str, range(3001))), "from 2 to 3,000"),
        ("old_nodes.csv", "", "several nodes files"),
        ("TownDemand.txt", "0 1\n1 0\n", "need 3 rows of 3"),
        ("TownDemand.txt", "0 1 1\n1 0\n", "line 2 has 2 numbers"),
        ("TownTravelTimes.txt", "0 1 0\n1 0 2\n0 2 0\n", "row 1, column 3: .* Inf where there is no road"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        load_city(folder_of(tmp_path, (MATRICES if name in MATRICES else TABLES) | {name: text}))


def test_routes_files_use_the_city_s_own_ids(tmp_path):
    city, file = load_city(folder_of(tmp_path, TABLES)), tmp_path / "routes.json"
    write_routes(file, city, [[2, 1]])
    assert '["Old Mill", "École"]' in file.read_text(encoding="utf-8")
    assert read_routes(file, city) == [[2, 1]]
    for text, message in ("{", "not JSON"), ('{"routes": [1]}', "must hold"), ('{"routes": [[7]]}', "no stop '7'"):
        file.write_text(text)
        with pytest.raises(UserError, match=message):
            read_routes(file, city)


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize("stops", [2, 3, 60])
def test_generated_cities_are_connected(plan, stops):
    city = generate_city(stops, np.random.default_rng(0), plan)
    assert (city.stop_count, city.district.max()) == (stops, 0)
    assert np.array_equal(city.link_min, city.link_min.T)


def test_mandl_s_tables_and_matrices_are_one_city(data):
    tables, matrices = (load_city(data / "transit" / name) for name in ("mandl-csv", "mandl"))
    assert np.array_equal(tables.link_min, matrices.link_min)
    assert np.array_equal(tables.demand, matrices.demand)
