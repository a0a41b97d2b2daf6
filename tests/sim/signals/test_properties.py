"""Random requests and random queues never make the machine break a rule."""

import numpy as np
import pytest

from greenband.scenarios.load import load_scenario
from greenband.sim.signals.cycle import fixed_program, plan_turns
from greenband.sim.signals.machine import SignalMachine
from greenband.sim.signals.timing import light_timing
from tests.sim.signals import checker
from tests.sim.signals.shapes import SHAPES, generate

SECONDS = 600
CHANGES_OF_MIND_PER_S = np.array([1.0, 0.1, 0.004])  # one world each; the last tests the maxima
CITIES = ["cologne1", "cologne8", "ingolstadt1", "ingolstadt7", "ingolstadt21", "grid4x4", "acosta"]


def drive(network, lights, timing, decision_s, seed=0):
    random, worlds = np.random.default_rng(seed), len(CHANGES_OF_MIND_PER_S)
    machine = SignalMachine(network, lights, timing, worlds)
    counts = [len(stages) for stages in machine.stages]
    stopped = np.zeros((worlds, lights[-1].signals.stop), dtype=bool)
    requests, shown, truth = machine.stage.copy(), [], []
    for _ in range(0, SECONDS, decision_s):
        changing = random.random(requests.shape) < CHANGES_OF_MIND_PER_S[:, None] * decision_s
        requests = np.where(changing, random.integers(counts, size=requests.shape), requests)
        allowed = np.take_along_axis(machine.action_mask, requests[..., None], axis=2)[..., 0]
        letters = machine.advance(requests, stopped, decision_s)
        if decision_s == 1:
            assert ((machine.stage == requests) == allowed).all(), "the mask says which requests are granted"
        assert machine.action_mask.any(axis=2).all()
        for second in range(decision_s):
            leaving = checker.is_green(letters[:, second].view("S1").astype(str)) & (random.random(stopped.shape) < 0.2)
            stopped = (stopped & ~leaving) | (random.random(stopped.shape) < 0.02)
            truth.append(stopped)
        shown.append(letters)
    return machine, np.concatenate(shown, axis=1), np.stack(truth, axis=1)


def check(network, lights, timing, decision_s):
    machine, shown, stopped = drive(network, lights, timing, decision_s)
    for light, stages in zip(lights, machine.stages, strict=True):
        seen = set()
        for world in range(len(shown)):
            states = [row.tobytes().decode() for row in shown[world][:, light.signals]]
            checker.check_basics(light, states, stages, timing)
            if timing == "safe":
                checker.check_safe_rules(light, states, stages, stopped[world][:, light.signals], decision_s)
            seen.update(states)
        assert seen >= set(stages)


CASES = pytest.mark.parametrize(("timing", "decision_s"), [("safe", 1), ("safe", 5), ("resco", 1)])


@CASES
@pytest.mark.parametrize("shape", SHAPES)
def test_generated_junctions(shape, timing, decision_s):
    network, lights = generate(shape)
    check(network, lights[:12], timing, decision_s)


@pytest.mark.parametrize("city", CITIES)
def test_real_programs(data, city):
    scenario = load_scenario(data / "signals" / city)
    lights = scenario.lights[: 1 if city == "grid4x4" else None]  # its sixteen are alike
    for timing, decision_s in [("safe", 1), ("safe", 10), ("resco", 10)]:
        check(scenario.network, lights, timing, decision_s)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shortest_cycle_keeps_the_rules_too(shape):
    network, lights = generate(shape)
    for light in lights:
        timing = light_timing(network, light, "safe")
        turns = plan_turns(timing, timing.staging.visits)
        states = list(checker.own_seconds(fixed_program(turns, [turn.green.min_s for turn in turns], 0)))
        states, stages = ["".join(row) for row in states], [stage.state for stage in timing.staging.stages]
        checker.check_basics(light, states, stages, "safe")
        checker.check_safe_rules(light, states, stages, np.ones((len(states), len(light.signals)), dtype=bool), 0)


@pytest.mark.parametrize(
    ("check_one", "fault"),
    [
        (lambda light, states, stages, _: checker.check_basics(light, states, stages, "safe"), "clearance"),
        (lambda *shown: checker.check_safe_rules(*shown, reading_s=1), "yellow trap|waits from|against waiting"),
    ],
)
def test_the_checker_notices_that_resco_is_not_safe(check_one, fault):
    network, (light,) = generate("left lanes")
    machine, shown, stopped = drive(network, (light,), "resco", 1)
    with pytest.raises(AssertionError, match=fault):
        check_one(light, [row.tobytes().decode() for row in shown[-1]], machine.stages[0], stopped[-1])


def test_the_corridor_has_eight_phases_that_cross_the_barriers_together():
    scenario = load_scenario("corridor")
    check(scenario.network, scenario.lights, "safe", 1)
    for light in scenario.lights:
        staging = light_timing(scenario.network, light, "safe").staging
        assert [phase.attributes["name"] for phase in light.program.phases] == list("12345678")
        # Phases 3+7, 3+8, 4+7 and 4+8, then 1+5, 1+6, 2+5 and 2+6. On either side, no ring goes back.
        one_side = [[1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 0, 1]]
        across = np.ones((4, 4))
        assert (staging.allowed == np.block([[np.array(one_side), across], [across, np.array(one_side)]])).all()
