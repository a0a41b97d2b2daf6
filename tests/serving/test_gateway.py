"""The HTTP API, before replicas that need no Ray."""

import base64
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

import greenband
from greenband.errors import UserError
from greenband.serving.settings import MAX_REQUEST_BYTES
from greenband.serving.signals import desk
from tests.delivered import Client, serving
from tests.sim.signals import checker

TOKEN = "a-token-for-these-tests"
NOBODY = {"lane": [], "position_m": [], "speed_mps": [], "standing_s": []}


@pytest.fixture(scope="module")
def url(service):
    with serving(service) as (server, _):
        yield server.url


@pytest.mark.parametrize(
    ("body", "status", "start"),
    [
        ("{", 422, "body: not JSON"),
        ("[]", 422, "body: "),
        ("[" * 100_000, 400, "There was an error parsing the body"),
        ("{}", 422, "time_s: field required"),
        ('{"time_s": NaN}', 422, "time_s: "),
        ({"vehicels": {}}, 422, "vehicels: extra"),
        ({"vehicles": NOBODY | {"speed_mps": ["fast"]}}, 422, "vehicles.speed_mps.0: "),
        ({"vehicles": NOBODY | {"speed_mps": [1]}}, 422, "vehicles: speed_mps has 1 entry, and lane has 0"),
        ({"vehicles": NOBODY | {"lane": [""] * 100_001}}, 422, "vehicles.lane: list should have at most 100000"),
        ({"vehicles": {name: [1] for name in NOBODY} | {"lane": ["\ud800"]}}, 422, "vehicles.lane"),
        ({"measured_s": {"c9r9": 0}}, 422, "measured_s: no light 'c9r9'"),
        ({"state": "é"}, 422, "state: "),
        ({"sequence": 4}, 422, "sequence: "),
        (b" " * (MAX_REQUEST_BYTES + 1), 413, "body: larger than the limit of 16 MB"),
        ([b" " * 2**20] * 17, 413, "body: larger than the limit of 16 MB"),
    ],
    ids=lambda value: "" if isinstance(value, int) else str(value[:20] if isinstance(value, str) else type(value)),
)
def test_a_bad_request_is_refused_by_field_and_the_server_goes_on(url, body, status, start):
    data = (
        json.dumps({"time_s": 0} | body) if isinstance(body, dict) else iter(body) if isinstance(body, list) else body
    )
    response = requests.post(f"{url}/signals", data, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["detail"][: len(start)]) == (status, start)
    assert requests.get(f"{url}/health").json() == {"status": "ok", "replicas": 1}


def test_repeated_late_and_altered_requests_change_nothing(url, traffic):
    plain, troubled, sent = Client(url), Client(url), []
    for fields in traffic[:60]:
        plain.step(fields)
        sent.append(troubled.carried | fields)
        reply = troubled.step(fields)
        if len(sent) > 2:
            assert troubled.post(sent[-1]).json() == reply
            late = troubled.post(sent[-2] | {"time_s": fields["time_s"] + 1})
            assert (late.status_code, late.json()["detail"][:9]) == (409, "sequence:")
            altered = bytearray(base64.urlsafe_b64decode(reply["state"]))
            altered[len(sent)] ^= 1
            invented = troubled.post(fields | {"state": base64.urlsafe_b64encode(altered).decode()})
            assert (invented.status_code, invented.json()["detail"][:6]) == (422, "state:")
    assert [reply["lights"] for reply in troubled.replies] == [reply["lights"] for reply in plain.replies]
    assert not any(reply["memory_restarted"] for reply in troubled.replies)


def test_copies_of_a_request_that_arrive_together_get_one_answer(url, traffic):
    client = Client(url)
    client.step(traffic[0])
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: Client(url).post(client.carried | traffic[1]).text, range(8))
    assert len(set(replies)) == 1


def test_any_replica_can_answer(service, traffic):
    with serving(service, replicas=2) as (server, replicas):
        client, moves = Client(server.url), set(range(7, 150, 7))
        for second, fields in enumerate(traffic):
            replicas.services.rotate(second in moves)
            assert client.step(fields)["memory_restarted"] == (second in moves)
        assert f"greenband_memory_restarts_total {len(moves)}.0" in requests.get(f"{server.url}/metrics").text
    for light in service.site.lights:
        assert len(set(client.shown(light.id))) > 4
        checker.check_basics(light, client.shown(light.id), service.about()["lights"][light.id], "safe")


def test_another_server_goes_on_only_from_a_state_that_is_on_time(service, url, traffic):
    client = Client(url)
    for fields in traffic[:5]:
        client.step(fields)
    with serving(service) as (server, _):
        client.url = server.url
        assert client.post(traffic[9]).json()["detail"].startswith("state: too old")
        assert client.step(traffic[5])["memory_restarted"]
        assert not client.step(traffic[20])["memory_restarted"]  # now that it knows the client, a gap is fine


def test_a_client_can_come_back_from_another_server(service, url, traffic):
    client = Client(url)
    with serving(service) as (server, _):
        for second, fields in enumerate(traffic[:20]):
            client.url = server.url if 5 <= second < 12 else url
            if second == 12:
                assert client.post(traffic[15]).json()["detail"].startswith("state: too old")
            assert client.step(fields)["memory_restarted"] == (second in (5, 12))


def test_clients_beyond_the_limit_wait_for_an_idle_place(service, monkeypatch):
    with serving(service, clients=2) as (server, _):
        first, second, third = (Client(server.url) for _ in range(3))
        assert third.post({"time_s": 0, "showing": {"c9r9": ""}}).status_code == 422  # which takes no place
        first.step({"time_s": 0}), second.step({"time_s": 0})
        refusal = third.post({"time_s": 0})
        assert (refusal.status_code, refusal.json()["detail"][:8]) == (429, "clients:")
        second.step({"time_s": 1})
        monkeypatch.setattr(desk, "IDLE_S", 0)
        third.step({"time_s": 0})
        assert not second.step({"time_s": 2})["memory_restarted"]


def test_a_token_guards_everything_but_health_and_the_description(service):
    with serving(service, token=TOKEN) as (server, _):
        for method, path in (("GET", "/"), ("GET", "/metrics"), ("POST", "/signals"), ("PUT", "/policy")):
            for headers in ({}, {"Authorization": "Bearer wröng"}):
                assert requests.request(method, server.url + path, headers=headers).status_code == 401
        assert requests.get(server.url, headers={"Authorization": f"Bearer {TOKEN}"}).json()["job"] == "signals"
        assert all(requests.get(server.url + path).ok for path in ("/health", "/docs"))
        described = requests.get(f"{server.url}/openapi.json").json()
        assert {"SignalRequest", "SignalReply"} <= described["components"]["schemas"].keys()
        assert described["security"] == [{"token": []}]
        assert "cdn.jsdelivr.net" in described["info"]["description"]
        assert "cdn.jsdelivr.net" in requests.get(f"{server.url}/docs").text


def test_without_a_token_only_loopback_names_are_answered(url):
    statuses = [requests.get(url, headers={"Host": host}).status_code for host in ("localhost:80", "[::1]", "x.test")]
    assert statuses == [200, 200, 403]


def test_a_damaged_upload_leaves_the_running_policy(url):
    before = requests.get(url).json()["policy"]
    response = requests.put(f"{url}/policy", b"rubbish")
    assert (response.status_code, response.json()["detail"][:27]) == (422, "body: the policy is damaged")
    assert Client(url).step({"time_s": 0})["policy"] == before


def test_mistakes_are_found_before_anything_listens(run, monkeypatch):
    monkeypatch.delenv("GREENBAND_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in (
            ({"host": "0.0.0.0"}, "needs a token"),
            ({"token": "short"}, "token: string should have at least 16"),
            ({"port": taken.getsockname()[1]}, "cannot listen on 127.0.0.1"),
            ({"replicas": 0}, "replicas: "),
            ({"replica": 2}, "did you mean 'replicas'"),
        ):
            with pytest.raises(UserError, match=message), greenband.serve(run, **options):
                pass
