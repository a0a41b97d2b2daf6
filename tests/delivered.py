"""Finished runs that took no training, and the clients and servers to try them on."""

import pickle
import subprocess
import sys
from collections import deque
from contextlib import closing, contextmanager
from itertools import repeat
from pathlib import Path

import requests

from greenband.api.delivery import keep_scenario
from greenband.envs.signals.env import SignalEnv
from greenband.envs.signals.features import STAGE_FEATURES
from greenband.envs.signals.settings import SignalSettings
from greenband.jobs.table import job_class
from greenband.policies.file import PolicyFile
from greenband.policies.signals.rules import GREEDY, Greedy
from greenband.runs.folder import RunFolder
from greenband.runs.yaml_text import to_yaml
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.serving.gateway import Gateway
from greenband.serving.listening import bind, listening
from greenband.serving.settings import ServerSettings
from greenband.sim.engine import Episode

EXAMPLE = Path(__file__).parent.parent / "examples" / "drive_sumo.py"
COLUMNS = ("position_m", "speed_mps", "standing_s")


def write_street(folder, duration_s=200):
    """Two lights, c1r1 and c2r1, with left-turn lanes and all-red."""
    sides = [Street(position_m, (400, 300), left_lane=True) for position_m in (0, 150)]
    main = [Street(0, (600, 500), left_lane=True)]
    return write_street_grid(folder, "street", sides, main, duration_s, ("--tls.allred.time", "2"))


def finished_run(path, name, write, **values):
    """`write` takes the job and the product's file."""
    kind = job_class(name)
    job = kind(kind.settings_model(**values))
    RunFolder.create(path, name, job.settings, product=job.product)
    (path / "experiment.yaml").write_text(to_yaml({"job": name, **job.settings.plain()}), encoding="utf-8")
    write(job, path / job.product)
    keep_scenario(job, path)
    return path


def write_rule(job, file, weights=GREEDY):
    named = dict(zip(STAGE_FEATURES, weights[:, None], strict=True))
    PolicyFile("signals", {"kind": "rule", "decision_s": job.settings.decision_s if job else 1}, named).save(file)


def record_traffic(scenario, seconds, seed=0):
    """The fields of one request for each second of a run under the greedy rule."""
    lanes, recorded = [lane.id for lane in scenario.network.lanes], []
    with closing(SignalEnv(scenario, SignalSettings(), repeat(Episode(seed)), "sumo", rewards=False)) as env:
        step, rule = env.reset(), Greedy(env)
        for _ in range(seconds):
            seen = env.engine.vehicles[0][env.engine.vehicles[0]["lane"] >= 0]
            columns = {"lane": [lanes[lane] for lane in seen["lane"]]} | {name: seen[name].tolist() for name in COLUMNS}
            recorded.append({"time_s": env.engine.time_s.item(), "vehicles": columns})
            step = env.step(rule.act(step))
    return recorded


class Client:
    """It returns each reply's state, and keeps what its lights have shown."""

    def __init__(self, url):
        self.url, self.http, self.carried, self.replies = url, requests.Session(), {}, []
        self.http.trust_env = False

    def post(self, fields):
        return self.http.post(f"{self.url}/signals", json=self.carried | fields, timeout=100)

    def step(self, fields):
        response = self.post(fields)
        assert response.status_code == 200, response.text
        self.replies.append(reply := response.json())
        self.carried = {"sequence": reply["sequence"], "state": reply["state"]}
        return reply

    def shown(self, light):
        return [state for reply in self.replies for state in reply["lights"][light]]


class LocalReplicas:
    """Replicas in this process, of which the first answers."""

    def __init__(self, service, count):
        self.count = count
        self.replace(service)

    async def call(self, work, key):
        return self.services[0].answer(pickle.loads(pickle.dumps(work)))

    def running(self):
        return len(self.services)

    def replace(self, service):
        self.services = deque(pickle.loads(pickle.dumps(service)) for _ in range(self.count))


@contextmanager
def serving(service, **options):
    """The real gateway on a real socket, without Ray."""
    settings = ServerSettings(port=0, **options)
    replicas = LocalReplicas(service, settings.replicas)
    with closing(bind(settings)) as bound, listening(Gateway(service, replicas, settings), bound) as server:
        yield server, replicas


def driven_delay(config, url, seed):
    """What the example prints."""
    command = [sys.executable, EXAMPLE, config, "--url", url, "--seed", str(seed)]
    return subprocess.check_output(command, text=True).strip()
