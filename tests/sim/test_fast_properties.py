"""What holds in the fast engine whatever the lights do."""

from contextlib import closing

import numpy as np
import pytest

from greenband.scenarios.load import load_scenario
from greenband.scenarios.tools import run_tool
from greenband.sim.engine import Episode
from greenband.sim.engines import open_engine

SECONDS = 500
TYPES = """<vTypeDistribution id="DEFAULT_VEHTYPE"><vType id="car" probability="8"/>
<vType id="bus" vClass="bus" probability="1"/><vType id="moped" vClass="moped" probability="1"/></vTypeDistribution>"""


@pytest.fixture(scope="module", params=["town-1", "town-2", "ingolstadt7", "acosta"])
def scenario(request, tmp_path_factory):
    if not request.param.startswith("town"):
        return load_scenario(request.getfixturevalue("data") / "signals" / request.param)
    folder, seed = tmp_path_factory.mktemp("town"), int(request.param[-1])
    shape = ("--rand", "--rand.iterations=25", "--rand.min-distance=25", "--rand.max-distance=120", "--seed", seed)
    lanes = ("--default.lanenumber=3", "--random-lanenumber", "--tls.guess", "--tls.guess.threshold=50")
    run_tool("netgenerate", *shape, *lanes, "-o", folder / "town.net.xml")
    edges = [line.split('"')[1] for line in (folder / "town.net.xml").read_text().splitlines() if "<edge id" in line]
    pairs = np.random.default_rng(seed).choice([edge for edge in edges if edge[0] != ":"], (SECONDS, 2))
    trips = (f'<trip id="{n}" depart="{n}" from="{a}" to="{b}" departLane="random"/>' for n, (a, b) in enumerate(pairs))
    (folder / "town.rou.xml").write_text(f"<routes>{TYPES}{''.join(trips)}</routes>")
    return load_scenario(folder / "town.net.xml", [folder / "town.rou.xml"])


def random_lights(scenario, seed):
    """[second, signal]: each light jumps between its phases, often with no yellow between."""
    random = np.random.default_rng(seed)
    letters = np.zeros((SECONDS, scenario.signal_count), dtype=np.uint8)
    for light in scenario.lights:
        states = np.array([list(phase.state.encode()) for phase in light.program.phases])
        letters[:, light.signals] = np.repeat(random.choice(states, SECONDS), random.integers(1, 15, SECONDS), 0)[
            :SECONDS
        ]
    return letters


@pytest.fixture(scope="module")
def history(scenario):
    """The lights, and after each second the vehicles and the backlog; then the outcome."""
    letters, seconds = random_lights(scenario, 0), []
    with closing(open_engine("fast", scenario, controlled=scenario.lights)) as engine:
        engine.reset(0, Episode(0, demand_scale=1.3))
        for row in letters:
            engine.advance(row[None, None])
            seconds.append((engine.vehicles[0, : engine.slots_used[0]].copy(), engine.backlog[0].sum()))
        return letters, seconds, engine.outcome(0)


def test_vehicles_are_conserved(history):
    _, seconds, outcome = history
    present = [set(vehicles["trip"][vehicles["lane"] >= 0].tolist()) for vehicles, _ in seconds]
    for (vehicles, _), trips in zip(seconds, present, strict=True):
        assert np.sum(vehicles["lane"] >= 0) == len(trips)
    entered, arrived = np.sum(outcome.trips["origin"] >= 0), np.sum(outcome.trips["destination"] >= 0)
    assert arrived > 20
    assert sum(len(now - before) for before, now in zip([set(), *present], present, strict=False)) == entered
    assert entered == arrived + len(present[-1])
    due_in_last_second = np.sum(outcome.trips["depart_delay_s"][outcome.trips["origin"] < 0] < 1)
    assert outcome.vehicles == entered + seconds[-1][1] + due_in_last_second


def test_vehicles_never_overlap_on_a_lane(history):
    pairs = 0
    for vehicles, _ in history[1]:
        ordered = np.sort(vehicles[vehicles["lane"] >= 0], order=["lane", "position_m"])
        same_lane = np.diff(ordered["lane"]) == 0
        assert np.all((np.diff(ordered["position_m"]) - ordered["length_m"][1:])[same_lane] >= -1e-3)
        pairs += same_lane.sum()
    assert pairs > 1000


def test_nobody_passes_a_red_light(scenario, history):
    letters, seconds, _ = history
    network, passages = scenario.network, 0
    signal_into = {
        lane: (light.signals[signal], network.connections[index].from_lane)
        for light in scenario.lights
        for signal, group in enumerate(light.connections)
        for index in group
        for lane in network.connections[index].via
    }
    for row, (before, _), (after, _) in zip(letters[1:], seconds, seconds[1:], strict=False):
        for old, new in zip(before, after, strict=False):
            signal, approach = signal_into.get(new["lane"], (None, None))
            if old["lane"] == approach and old["trip"] == new["trip"]:
                assert chr(row[signal]) not in "ru"
                passages += 1
    assert passages > 50


def test_a_world_does_not_depend_on_the_batch_the_threads_or_its_past(scenario, history):
    letters, _, alone = history
    lights = np.stack([random_lights(scenario, 1), random_lights(scenario, 2), letters])
    with closing(open_engine("fast", scenario, worlds=3, controlled=scenario.lights, cpus=2)) as engine:
        for world in range(3):
            engine.reset(world, Episode(world + 5))
        engine.advance(lights[:, :200])
        engine.reset(2, Episode(0, demand_scale=1.3))
        engine.reset(0, Episode(9, demand_scale=3))  # makes every array grow
        engine.advance(lights[:, :100])
        engine.advance(lights[:, 100:])
        assert np.array_equal(engine.outcome(2).trips, alone.trips)


def test_training_worlds_differ_in_departures_and_volume(scenario):
    window_s = (scenario.begin_s, scenario.begin_s + SECONDS)
    episodes = [Episode(0, scale, jitter_s, window_s) for scale, jitter_s in ((1, 0), (0.5, 0), (2, 0), (1, 20))]
    with closing(open_engine("fast", scenario, worlds=4)) as engine:
        for world, episode in enumerate(episodes):
            engine.reset(world, episode)
        engine.finish()
        plain, half, double, jittered = map(engine.outcome, range(4))
    assert (half.vehicles, double.vehicles) == (pytest.approx(plain.vehicles / 2, abs=1), 2 * plain.vehicles)
    assert jittered.delay_s != plain.delay_s
