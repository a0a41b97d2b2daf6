"""Every point of the plan space is a plan that keeps the rules, and the balanced ones can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from greenband.errors import UserError
from greenband.scenarios.load import load_scenario
from greenband.scenarios.plan_file import read_plan, unused_program_id
from greenband.scenarios.programs import write_programs
from greenband.scenarios.street_grid import Street, write_street_grid
from greenband.search.signals.arrivals import count_arrivals
from greenband.search.signals.balancing import balance, balance_as_printed
from greenband.search.signals.plan_search import existing_plan
from greenband.search.signals.plan_space import PlanSpace
from greenband.search.signals.settings import PlanRules
from greenband.sim.signals.timing import light_timing
from tests.sim.signals import checker
from tests.sim.signals.shapes import generate


@pytest.fixture(scope="module")
def one_way(tmp_path_factory):
    """Two lights 240 m apart on a street with 600 vehicles an hour eastbound, crossed by 200 at the first."""
    sides, options = [Street(0, (200, 0)), Street(240, (0, 0))], ["--tls.allred.time", "2"]
    folder = tmp_path_factory.mktemp("one-way")
    return load_scenario(write_street_grid(folder, "one-way", sides, [Street(0, (600, 0))], 3600, options))


def space_of(shape, **rules):
    network, lights = generate(shape)
    return PlanSpace(network, lights[:6], "safe", PlanRules(**rules))


def random_plans(space, count=6):
    random = np.random.default_rng(0)
    for point in random.random((count, space.size)):
        point[[at.alone for at in space.coordinates]] = not space.rules.common_cycle and random.random() < 0.5
        yield space.programs(point)


def greens(program, stages):
    return [phase for phase in program.phases if phase.state in stages and phase.duration_s >= 5]


def check_plans(network, space):
    for programs in random_plans(space):
        for light in space.lights:
            stages = [stage.state for stage in light_timing(network, light, "safe").staging.stages]
            states = ["".join(row) for row in checker.own_seconds(programs[light.id])]
            checker.check_basics(light, states, stages, "safe")
            assert not (checker.yellow_traps(light, checker.table(states)) & ~own_traps(light)).any()


def own_traps(light):
    return checker.yellow_traps(light, checker.own_seconds(light.program)) & (light.program.kind != "NEMA")


@pytest.mark.parametrize("reorder", [False, True])
@pytest.mark.parametrize("shape", ["left lanes", "random, with crossings", "joined", "NEMA", "without yellow"])
def test_random_plans_keep_the_timing_rules(shape, reorder):
    check_plans(generate(shape)[0], space_of(shape, reorder=reorder))


def test_random_plans_for_acosta_keep_the_timing_rules(data):
    scenario = load_scenario(data / "signals" / "acosta")
    check_plans(scenario.network, PlanSpace(scenario.network, scenario.lights, "safe", PlanRules()))


@pytest.mark.parametrize("reorder", [False, True])
def test_the_order_changes_only_when_asked(reorder):
    own = [phase.state for phase in generate("left lanes")[1][0].program.phases if "G" in phase.state]
    plans = random_plans(space_of("left lanes", reorder=reorder), 20)
    orders = {tuple(phase.state for phase in greens(plan["A0"], own)) for plan in plans}
    assert all(sorted(order) == sorted(own) for order in orders)
    assert (orders == {tuple(own)}) != reorder


@pytest.mark.parametrize("reorder", [False, True])
def test_a_common_cycle_keeps_its_bounds(reorder):
    space = space_of("random", common_cycle=True, min_cycle_s=70, max_cycle_s=80, reorder=reorder)
    for programs in random_plans(space, 20):
        (cycle_s,) = {program.cycle_s for program in programs.values()}
        assert 70 <= cycle_s <= 80


def test_pedestrian_minimums_hold_even_at_the_edge_of_the_box():
    space = space_of("left lanes", min_green_s={"A0": [20, 1, 70, 6]})
    phases = space.programs(np.zeros(space.size))["A0"].phases
    assert [phase.duration_s for phase in phases if "G" in phase.state] == [20, 5, 70, 6]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"max_cycle_s": 30}, "light A0 needs 38 s"),
        ({"min_cycle_s": 90, "max_cycle_s": 60}, "above max_cycle_s"),
        ({"min_green_s": {"A0": [9]}}, "has 4 greens, not 1"),
    ],
)
def test_impossible_rules_are_refused(rules, message):
    with pytest.raises(UserError, match=message):
        space_of("left lanes", **rules)


def test_a_light_that_the_rules_would_cripple_is_retimed_only_on_request():
    network, (light,) = generate("crossings")
    wide = [replace(light, crossing_m=light.crossing_m * 10)]
    with pytest.raises(UserError, match=r"light A0 would need a cycle of 1\d\d s"):
        PlanSpace(network, wide, "safe", PlanRules())
    assert PlanSpace(network, wide, "safe", PlanRules(max_cycle_s=200)).lights == wide


def test_a_plan_never_clashes_with_an_earlier_plan_or_a_schedule(one_way, tmp_path):
    write_programs(tmp_path / "plan.xml", {"c1r1": one_way.lights[0].program}, unused_program_id(one_way))
    schedule = b'<additional><wautJunction wautID="day" junctionID="c1r1"/></additional>'
    contents = {"plan.xml": (tmp_path / "plan.xml").read_bytes(), "schedule.xml": schedule}
    installed = replace(one_way, files=replace(one_way.files, contents=contents))
    assert unused_program_id(installed) != unused_program_id(one_way)
    with pytest.raises(UserError, match="c1r1 switches programs by time of day"):
        read_plan(tmp_path / "plan.xml", installed)


def test_a_plan_that_keeps_the_rules_is_its_own_nearest(one_way):
    space = PlanSpace(one_way.network, one_way.lights, "safe", PlanRules())
    assert space.programs(existing_plan(space, common_cycle=False)) == {
        light.id: light.program for light in one_way.lights
    }


def test_balancing_shares_green_as_traffic_arrives_and_follows_the_platoon(one_way):
    space = PlanSpace(one_way.network, one_way.lights, "safe", PlanRules())
    arrivals = count_arrivals(one_way, one_way.lights, 1.0)
    assert arrivals.flows_vph[0].sum() == pytest.approx(800, rel=0.1)

    printed = space.programs(balance_as_printed(space, arrivals))
    assert [program.offset_s for program in printed.values()] == [0, 0]
    assert printed["c1r1"].cycle_s == 90
    assert [phase.duration_s for phase in printed["c1r1"].phases[::3]] == pytest.approx([20, 60], abs=2)

    def middle_s(program):
        return (
            program.offset_s + sum(phase.duration_s for phase in program.phases[:3]) + program.phases[3].duration_s / 2
        )

    first, second = space.programs(balance(space, arrivals, 60)).values()
    assert (middle_s(second) - middle_s(first)) % 60 == pytest.approx(240 / 13.89 / 0.85, abs=2)


def test_a_plan_file_is_read_back_and_an_entry_without_phases_sets_the_offset(one_way, tmp_path):
    own = one_way.lights[0].program
    write_programs(
        tmp_path / "plan.xml", {"c1r1": replace(own, offset_s=7), "c2r1": replace(own, phases=(), offset_s=9)}
    )
    programs = read_plan(tmp_path / "plan.xml", one_way)
    assert programs == {"c1r1": replace(own, offset_s=7), "c2r1": replace(one_way.lights[1].program, offset_s=9)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no signal program"),
        ('<tlLogic id="elsewhere"/>', "which one-way does not have"),
        ('<tlLogic id="c1r1"><phase duration="9" state="Gr"/></tlLogic>', "needs 12 signals"),
        ('<tlLogic id="c1r1"><phase state="Gr"/></tlLogic>', "missing or bad value"),
        ("<tlLogic", "not valid XML"),
    ],
)
def test_a_bad_plan_file_is_named_with_its_fault(one_way, tmp_path, content, message):
    (tmp_path / "plan.xml").write_text(f"<additional>{content}</additional>")
    with pytest.raises(UserError, match=message):
        read_plan(tmp_path / "plan.xml", one_way)
