"""One server with two replicas, on a Ray where another application is running."""

import ipaddress
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from ray import serve
from ray.serve.context import _get_global_client

import greenband
from greenband.policies.signals.rules import MAX_PRESSURE
from greenband.serving.signals.messages import Readings
from tests.commands import wait_until
from tests.delivered import Client, driven_delay, write_rule
from tests.sim.signals import checker


@pytest.fixture(scope="module")
def server(shared_ray, run):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve.start(http_options={"port": port})

    def greet(request):
        return "hello"

    serve.run(serve.deployment(greet, ray_actor_options={"num_cpus": 0}).bind(), name="neighbour")
    try:
        with greenband.serve(run, port=0, replicas=2) as server:
            yield server
        assert list(serve.status().applications) == ["neighbour"]
        assert requests.get(f"http://127.0.0.1:{port}").text == "hello"
    finally:
        serve.shutdown()


def replicas():
    applications = _get_global_client().get_serve_details()["applications"]
    ours = [each for name, each in applications.items() if name != "neighbour"]
    running = [each for application in ours for each in application["deployments"]["Replica"]["replicas"]]
    return [psutil.Process(replica["pid"]) for replica in running if replica["state"] == "RUNNING"]


def assert_safe(service, client):
    for light in service.site.lights:
        checker.check_basics(light, client.shown(light.id), service.about()["lights"][light.id], "safe")


def test_replicas_listen_on_loopback_alone(server):
    listeners = [end for each in replicas() for end in each.net_connections("inet") if end.status == psutil.CONN_LISTEN]
    assert listeners
    for address in (ipaddress.ip_address(end.laddr.ip) for end in listeners):
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_sumo_driven_through_the_server_has_the_delay_of_evaluate(server, street, run):
    row = greenband.evaluate(street, run, seeds=1, cpus=1).rows[0]
    assert driven_delay(street, server.url, 0) == f"delay_s={row['delay_s']:.3f} vehicles={row['vehicles']}"


def test_twenty_clients_get_what_each_would_get_alone(server, service, traffic):
    def together(start):
        client = Client(server.url)
        return [(reply["lights"], reply["memory_restarted"]) for reply in map(client.step, traffic[start : start + 20])]

    def alone(start):
        session = service.session()
        return [(session.decide(Readings(**fields)).lights, False) for fields in traffic[start : start + 20]]

    starts = range(20, 120, 5)
    with ThreadPoolExecutor(len(starts)) as pool:
        answers = list(pool.map(together, starts))
    assert answers == list(map(alone, starts))
    assert len(set(map(str, answers))) > 5


def test_killing_a_replica_during_a_yellow_cuts_nothing_short(server, service, traffic):
    clients, requests_ = [Client(server.url) for _ in range(2)], iter(traffic[40:])  # one on each replica
    for fields in requests_:
        replies = [client.step(fields) for client in clients]
        if "y" in replies[0]["lights"]["c1r1"][0]:
            break
    replicas()[0].kill()
    fields = next(requests_)
    moved = [client for client in clients if client.step(fields)["memory_restarted"]]
    assert len(moved) == 1
    assert "y" in moved[0].shown("c1r1")[-1]
    for fields in requests_:
        moved[0].step(fields)
    assert_safe(service, moved[0])
    wait_until(lambda: requests.get(f"{server.url}/health").json().get("replicas"))


def test_a_new_policy_takes_over_without_dropping_a_request(server, service, traffic, tmp_path):
    write_rule(None, tmp_path / "new.safetensors", MAX_PRESSURE)
    client, replaced = Client(server.url), threading.Event()

    def keep_asking():
        while not replaced.wait(0.1):
            second = len(client.replies)
            client.step(traffic[second % len(traffic)] | {"time_s": second})

    with ThreadPoolExecutor() as pool:
        asking, old = pool.submit(keep_asking), server.about()["policy"]
        try:
            new = requests.put(f"{server.url}/policy", (tmp_path / "new.safetensors").read_bytes()).json()["policy"]
            wait_until(lambda: asking.done() or client.replies[-1]["policy"] == new)
        finally:
            replaced.set()
        asking.result()
    assert list(dict.fromkeys(reply["policy"] for reply in client.replies)) == [old, new]
    assert sum(reply["memory_restarted"] for reply in client.replies) == 1
    assert len(serve.status().applications) == 2
    assert_safe(service, client)
