"""The time of a request to `greenband serve`, as a ratio to that of an empty Ray Serve endpoint.

usage: python benchmarks/serve_latency.py RUN [SCENARIO]

RUN is a signal run or policy file. The readings are those of SUMO under the greedy rule, after a quarter of an hour.
The empty endpoint is a deployment that returns "" to a GET without a body, behind Serve's own proxy on the same Ray,
with no access log. The two take turns, from a client in a process of its own that keeps its connections open.
"""

import http.client
import json
import multiprocessing
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import repeat
from statistics import fmean, median, quantiles
from urllib.parse import urlsplit

import greenband

FILLING_S, WARM_UP, REQUESTS = 900, 50, 600
COLUMNS = ("position_m", "speed_mps", "standing_s")


def record_readings(source, watched):
    from greenband.envs.signals.env import SignalEnv
    from greenband.envs.signals.settings import SignalSettings
    from greenband.policies.signals.rules import Greedy
    from greenband.scenarios.load import load_scenario
    from greenband.sim.engine import Episode

    scenario, recorded = load_scenario(source), []
    names = [lane.id for lane in scenario.network.lanes]
    with closing(SignalEnv(scenario, SignalSettings(), repeat(Episode(0)), "sumo", rewards=False)) as env:
        step, rule = env.reset(), Greedy(env)
        for second in range(FILLING_S + WARM_UP + REQUESTS):
            step = env.step(rule.act(step))
            if second >= FILLING_S:
                seen = env.engine.vehicles[0]
                seen = seen[[lane >= 0 and names[lane] in watched for lane in seen["lane"].tolist()]]
                lanes = [names[lane] for lane in seen["lane"]]
                recorded.append({"lane": lanes} | {name: seen[name].tolist() for name in COLUMNS})
    return recorded


def timed(connection, *request):
    started_s = time.perf_counter()
    connection.request(*request)
    response = connection.getresponse()
    body = response.read()
    elapsed_s = time.perf_counter() - started_s
    if response.status != 200:
        raise RuntimeError(body)
    return 1e3 * elapsed_s, body


def measure(empty_port, url, readings, decision_s):
    empty, ours = http.client.HTTPConnection("127.0.0.1", empty_port), http.client.HTTPConnection(urlsplit(url).netloc)
    times_ms, carried = {"empty endpoint": [], "greenband": []}, {}
    for number, vehicles in enumerate(readings):
        request = json.dumps({"time_s": number * decision_s, "vehicles": vehicles, **carried}).encode()
        times_ms["empty endpoint"].append(timed(empty, "GET", "/")[0])
        elapsed_ms, body = timed(ours, "POST", "/signals", request, {"Content-Type": "application/json"})
        times_ms["greenband"].append(elapsed_ms)
        reply = json.loads(body)
        carried = {key: reply[key] for key in ("sequence", "state")}
        if reply["fallback"] or reply["memory_restarted"]:
            raise RuntimeError("the policy was not fully at work")
    return {name: each[WARM_UP:] for name, each in times_ms.items()}


def main(run, scenario=None):
    from ray import serve

    from greenband.platform.embedded import embedded_ray

    class Empty:
        async def __call__(self, request):
            return ""

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet, settings = {"log_level": "WARNING", "enable_access_log": False}, {"scenario": scenario} if scenario else {}
    service = greenband.load(run, **settings)
    about = service.about()
    readings = record_readings(service.product.settings.scenario, set(about["lanes"]))
    with embedded_ray(cpus=2), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as client:
        serve.start(http_options={"port": port}, logging_config=quiet)
        serve.run(serve.deployment(Empty, logging_config=quiet).bind())
        with greenband.serve(run, port=0, **settings) as server:
            times_ms = client.submit(measure, port, server.url, readings, about["decision_s"]).result()
    vehicles = fmean(len(each["lane"]) for each in readings)
    print(f"{about['scenario']}: {len(about['lights'])} lights, {vehicles:.0f} vehicles in a request")
    for name, each in times_ms.items():
        low, *_, high = quantiles(each, n=20)
        print(f"{name:16}median {median(each):6.2f} ms; 5th to 95th percentile {low:.2f} to {high:.2f} ms")
    print(f"ratio of the medians: {median(times_ms['greenband']) / median(times_ms['empty endpoint']):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
