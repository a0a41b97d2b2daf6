"""Stepping a signal policy in this process."""

import copy
import json
import shutil
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest

import greenband
from greenband.errors import UserError
from greenband.policies.file import PolicyFile
from greenband.serving.signals.messages import Readings
from tests.delivered import finished_run, write_rule, write_street
from tests.sim.signals import checker

LANE = "c0r1-c1r1_0"  # it leads to c1r1


def play(service, requests):
    session = service.session()
    return [session.decide(Readings(**fields)) for fields in requests]


def shown(replies, light):
    return [state for reply in replies for state in reply.lights.get(light, ())]


def own_states(light, times_s):
    cycle = [phase.state for phase in light.program.phases for _ in range(round(phase.duration_s))]
    return [cycle[round(time_s - light.program.offset_s) % len(cycle)] for time_s in times_s]


def green_ends(states, stages, start, stop):
    return [
        (at, states[at - 1]) for at in range(start, stop) if states[at - 1] in stages and states[at] != states[at - 1]
    ]


def assert_safe(service, light, states):
    checker.check_basics(light, states, service.about()["lights"][light.id], "safe")


def one_vehicle(**changes):
    vehicle = {"lane": LANE, "position_m": 50, "speed_mps": 3, "standing_s": 0} | changes
    return {name: [value] for name, value in vehicle.items()}


@pytest.mark.parametrize(
    ("fields", "fallback"),
    [
        ({"vehicles": one_vehicle()}, {}),
        ({"vehicles": one_vehicle(lane="", position_m=-1e9)}, {}),
        ({}, {"c1r1": "missing", "c2r1": "missing"}),
        ({"vehicles": one_vehicle(), "measured_s": {"c1r1": 99}}, {"c2r1": "missing"}),
        ({"vehicles": one_vehicle(), "measured_s": {"c1r1": 90, "c2r1": 100}}, {"c1r1": "stale"}),
        ({"vehicles": one_vehicle(), "measured_s": {"c1r1": 100, "c2r1": 900}}, {"c2r1": "impossible"}),
        ({"vehicles": one_vehicle(speed_mps=-1)}, {"c1r1": "impossible"}),
        ({"vehicles": one_vehicle(speed_mps=float("nan"))}, {"c1r1": "impossible"}),
        ({"vehicles": one_vehicle(standing_s=None)}, {"c1r1": "impossible"}),
        ({"vehicles": one_vehicle(position_m=1e300)}, {"c1r1": "impossible"}),
        ({"vehicles": {name: column * 999 for name, column in one_vehicle().items()}}, {"c1r1": "impossible"}),
    ],
)
def test_bad_readings_send_their_own_junction_to_its_plan(service, fields, fallback):
    assert play(service, [{"time_s": 100, **fields}])[0].fallback == fallback


def test_a_blind_junction_falls_into_step_with_its_plan_and_comes_back(service, traffic):
    blind = [{"time_s": time_s} for time_s in range(50, 450)]
    again = [fields | {"time_s": fields["time_s"] + 400} for fields in traffic[50:]]
    replies = play(service, traffic[:50] + blind + again)
    for light in service.site.lights:
        states = shown(replies, light.id)
        assert_safe(service, light, states)
        stages, own = service.about()["lights"][light.id], own_states(light, range(550))
        assert green_ends(states, stages, 300, 450) == green_ends(own, stages, 300, 450) != []
        assert green_ends(states, stages, 450, 550) != green_ends(own, stages, 450, 550)
    assert not replies[450].fallback


def test_the_fixed_plan_keeps_its_offset(street, run, tmp_path):
    network = shutil.copytree(street.parent, tmp_path / "street") / "street.net.xml"
    network.write_text(network.read_text().replace('offset="0"', 'offset="17"'))
    service = greenband.load(run, scenario=network.with_name(street.name))
    replies = play(service, [{"time_s": time_s} for time_s in range(450)])
    for light in service.site.lights:
        stages, own = service.about()["lights"][light.id], own_states(light, range(450))
        assert light.program.offset_s == 17
        assert green_ends(shown(replies, light.id), stages, 300, 450) == green_ends(own, stages, 300, 450) != []


def test_the_timing_rules_hold_whatever_readings_come(service):
    random, lanes = np.random.default_rng(0), service.about()["lanes"]
    requests, time_s = [], 0
    while time_s < 600:
        count, wild = random.integers(30), random.random() < 0.3
        columns = random.uniform(-20 * wild, [[9], [3], [60]], (3, count)).tolist()
        vehicles = dict(zip(("position_m", "speed_mps", "standing_s"), columns, strict=True))
        vehicles["lane"] = random.choice(lanes, count).tolist()
        for _ in range(random.integers(1, 12)):
            requests.append({"time_s": (time_s := time_s + 1), "vehicles": vehicles if count else None})
    replies = play(service, requests)
    for light in service.site.lights:
        assert_safe(service, light, shown(replies, light.id))
        assert set(shown(replies, light.id)) >= set(service.about()["lights"][light.id])


@pytest.mark.parametrize(("start_s", "taken_s"), [(30, 30), (32, 35), (37, 37), (41, 46)])
def test_running_lights_are_taken_over_during_a_green(service, traffic, start_s, taken_s):
    """The program shows 31 s of green, 3 s of yellow, 6 s of green, and 5 s of yellow and red."""
    light, session = service.site.lights[0], service.session()
    states = own_states(light, range(start_s))
    for fields in traffic[start_s : start_s + 60]:
        reply = session.decide(Readings(**fields, showing={light.id: states[-1]}))
        assert (light.id in reply.lights) == (fields["time_s"] >= taken_s)
        states += reply.lights.get(light.id) or own_states(light, [fields["time_s"]])
    assert len(set(states[taken_s - 1 : taken_s + 5])) == 1 < len(set(states[taken_s:]))
    assert_safe(service, light, states[taken_s - 1 :])


def test_a_light_that_showing_leaves_out_is_not_taken_over(service):
    first, second = (stages[-1] for stages in service.about()["lights"].values())
    requests = [{"time_s": 0, "showing": {"c1r1": first}}, {"time_s": 1, "showing": {"c2r1": second}}]
    assert [reply.lights for reply in play(service, requests)] == [
        {"c1r1": [first]},
        {"c1r1": [first], "c2r1": [second]},
    ]
    with pytest.raises(UserError, match="showing: c1r1 has 12 signals, not 2"):
        play(service, [{"time_s": 0, "showing": {"c1r1": "Gr"}}])


def test_asking_early_cannot_shorten_a_second(service):
    session = service.session()
    assert [session.decide(Readings(time_s=time_s)).time_s for time_s in (0, 0.9, 1.8, 7)] == [0, 1, 2, 7]
    with pytest.raises(UserError, match="time_s: the lights are already set until 8"):
        session.decide(Readings(time_s=7))


def test_a_run_needs_neither_its_first_place_nor_its_scenario_nor_ray(tmp_path):
    config = write_street(tmp_path / "street")
    finished_run(tmp_path / "run", "rule", write_rule, scenario=str(config), decision_s=5, timing="resco")
    shutil.rmtree(config.parent)
    (tmp_path / "run").rename(tmp_path / "moved")
    lines = [
        "import sys, json; sys.modules.update(ray=None, fastapi=None)",
        "import greenband",
        "policy = greenband.load('moved/policy.safetensors')",
        "print(json.dumps([policy.about(), [policy.step(time_s=5 * n).lights for n in range(20)]]))",
    ]
    about, replies = json.loads(subprocess.check_output([sys.executable, "-c", "\n".join(lines)], cwd=tmp_path))
    assert (about["scenario"], about["timing"], about["decision_s"]) == ("street", "safe", 5)
    states = [state for lights in replies for state in lights["c1r1"]]
    assert len(states) == 100
    assert {len(list(run)) for state, run in groupby(states) if "y" in state} == {3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x10\0\0\0\0\0\0\0{broken", "damaged"),
        (PolicyFile("transit", {}, {}), "a policy for transit, not for signals"),
        (PolicyFile("signals", {"kind": "local-mdp", "lights": {"other": []}}, {}), "made for other lights"),
        (PolicyFile("signals", {"kind": "rule", "decision_s": 10}, {}), "trained with decision_s=10"),
        (PolicyFile("signals", {"model": "os:abort", "hidden": 4}, {}), "if you trust that code"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(service, tmp_path, content, message):
    file = tmp_path / "policy.safetensors"
    file.write_bytes(content) if isinstance(content, bytes) else content.save(file)
    with pytest.raises(UserError, match=message):
        service.with_policy(file)


def test_mistakes_in_loading_and_stepping_name_their_cause(service, run, tmp_path):
    with pytest.raises(UserError, match="name its network with scenario="):
        greenband.load(shutil.copy(run / "policy.safetensors", tmp_path))
    with pytest.raises(UserError, match="did you mean 'timing'"):
        greenband.load(run, timming="resco")
    with pytest.raises(UserError, match=r"vehicles\.lane: street has no lane 'elsewhere'"):
        copy.copy(service).step(time_s=0, vehicles=one_vehicle(lane="elsewhere"))


def test_a_policy_starts_anew_after_a_reset(service, traffic):
    policy = copy.copy(service)
    first = [policy.step(**fields) for fields in traffic[:60]]
    policy.reset()
    assert [policy.step(**fields) for fields in traffic[:60]] == first
