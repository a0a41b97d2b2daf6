from itertools import pairwise

import pytest
import requests

import greenband
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.policies.transit.model import RoutePolicy
from tests.delivered import finished_run, serving

NAMES = ["Nord", "=1+1", 7, "08", "Süd"]
TOWN = {
    "stops": [{"id": name} for name in NAMES],
    "links": [{"from": a, "to": b, "travel_time": 2} for a, b in pairwise(NAMES)],
    "demand": [{"from": "Nord", "to": "Süd", "demand": 10}],
}


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    shape, file = {"layers": 1, "heads": 2, "width": 8}, tmp_path_factory.mktemp("policy") / "policy.safetensors"
    PolicyFile("transit", shape, {name: each.numpy() for name, each in RoutePolicy(**shape).state_dict().items()}).save(
        file
    )
    return greenband.load(file)


@pytest.mark.parametrize("method", [None, "annealing", "nea"])
def test_a_street_gets_the_one_route_that_serves_it(policy, method):
    reply = policy.step(**TOWN, routes=1, method=method, evaluations=20)
    assert reply.routes in ([NAMES], [NAMES[::-1]])
    assert (reply.mean_trip_min, reply.route_time_min) == (8, 8)


def test_kept_lines_stay_and_refusals_name_the_field(policy):
    with serving(policy) as (server, _):

        def post(**changes):
            return requests.post(f"{server.url}/transit", json=TOWN | changes)

        assert post(routes=2, keep=[[7, "08"]], evaluations=5).json()["routes"][0] == [7, "08"]
        for changes, start in (
            ({"links": [{"from": "Nord", "to": "West", "travel_time": 1}]}, "links.0: the city has no stop 'West'"),
            ({"links": [{"from": "Nord", "to": 7, "travel_time": -1}]}, "links.0.travel_time: "),
            ({"stops": [{"id": [1]}, {"id": 2}]}, "stops.0.id: an id is"),
            ({"stops": [{"id": number} for number in range(501)]}, "stops: list should have at most 500"),
            ({"keep": [["Nord", "Süd"]]}, "keep: route 1 has no road"),
            ({"routes": 1, "max_stops": 2}, "routes=1 with max_stops=2"),
            ({"budget_s": 3600}, "budget_s: "),
        ):
            response = post(**changes)
            assert (response.status_code, response.json()["detail"][: len(start)]) == (422, start)


def test_a_search_is_served_without_a_policy(tmp_path):
    search = greenband.load(
        finished_run(tmp_path, "transit", lambda job, file: file.write_text("[]"), scenario="city-8")
    )
    assert search.step(**TOWN, routes=1, evaluations=20).mean_trip_min == 8
    with pytest.raises(UserError, match="method: nea and lc-100 need a policy"):
        search.step(**TOWN, method="nea")
