import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

from greenband.envs.eco.env import EcoEnv
from greenband.envs.eco.settings import EcoSettings
from greenband.envs.eco.views import parallel_env
from greenband.evaluation.eco import play, score_cases
from greenband.policies.eco.glosa import Glosa
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case
from greenband.scenarios.eco.generated import generate_approaches
from greenband.scenarios.eco.roads import build_roads

pytestmark = pytest.mark.filterwarnings("ignore:.*Box observation space", "ignore:No agents present")

SETTINGS = EcoSettings()
BUSY = Approach(200, 1, 0, 14, 800, 25, 25)


def cases(count, window_s):
    return [Case(each, share, 0, window_s) for each in generate_approaches()[0][:count] for share in (0.3, 1)]


class Constant:
    def __init__(self, accel_mps2):
        self.accel_mps2 = accel_mps2

    def act(self, states):
        return np.full(len(states), self.accel_mps2)


@pytest.mark.parametrize(
    ("engine", "count", "accel_mps2", "noise"),
    [("fast", 30, 0, 5), ("fast", 30, 2, 3), ("fast", 30, 99, 0), ("fast", 6, np.nan, 0), ("sumo", 4, 1.5, 3)],
)
def test_no_action_causes_a_collision_or_runs_a_red_light(engine, count, accel_mps2, noise):
    trace = []
    roads = build_roads(cases(count, 120), seed=1)
    accounts = play(roads, Constant(accel_mps2), EcoSettings(noise=noise), engine, trace)
    assert accounts["collisions"].sum() == accounts["red_runs"].sum() == 0
    assert np.array_equal(accounts["arrived"], accounts["vehicles"])
    assert np.concatenate(trace)["accel_mps2"].max() <= 1.5 + 1e-4
    alone = accounts[1::2]  # with no human to cut in
    assert alone["close_s"].sum() <= 0.002 * alone["agent_s"].sum()


def test_the_accounts_notice_collisions_and_red_lights_run(monkeypatch):
    monkeypatch.setattr("greenband.envs.eco.env.limited", lambda accelerations, states: accelerations)
    [account] = score_cases([Case(BUSY, 1, 0, 200)], Constant(0.5), SETTINGS, seed=0, engine="fast")
    assert account["collisions"] > 0 and account["red_runs"] > 0


@pytest.mark.parametrize("driver", [None, Glosa()], ids=["idm", "glosa"])
def test_the_engines_agree_on_emissions_which_lie_above_the_bound_and_sumos_own(driver):
    fast, sumo = (score_cases(cases(6, 200), driver, SETTINGS, 0, engine) for engine in ("fast", "sumo"))
    assert fast["co2_g"].sum() == pytest.approx(sumo["co2_g"].sum(), rel=0.03)
    assert (sumo["least_co2_g"] < sumo["co2_g"]).all()
    assert sumo["sumo_co2_g"].sum() < sumo["co2_g"].sum()


def test_steady_driving_uphill_emits_what_sumo_says_and_meets_the_bound():
    lone = Case(Approach(900, 1, 0.04, 14, 1800, 200, 10), 1, 0, 1)
    [account] = score_cases([lone], Constant(0), SETTINGS, seed=0, engine="sumo")
    assert account["co2_g"] == pytest.approx(account["sumo_co2_g"], rel=0.02)
    assert account["co2_g"] == pytest.approx(account["least_co2_g"], rel=0.01)
    assert abs(account["delay_s"]) < 0.05


def test_vehicles_that_wait_to_enter_are_charged_for_idling():
    [account] = score_cases([Case(Approach(40, 1, 0, 14, 1000, 10, 60), 1, 0, 200)], None, SETTINGS, 0, "fast")
    assert account["arrived"] == account["vehicles"]
    assert account["travel_time_s"] > 200 * account["vehicles"], "most of it outside a road with room for five"
    assert account["co2_g"] > 1.521 * account["travel_time_s"]


def test_the_reward_counts_the_humans_behind():
    def total_reward(care):
        roads = build_roads([Case(BUSY, 0, 0, 60)], seed=0)
        roads.arrivals["equipped"][0] = True
        env = EcoEnv(iter([roads]), EcoSettings(care=care, team=0, green_gps=0), agents=1)
        step, total = env.reset(), 0.0
        while not step.done[0]:
            step = env.step(np.array([-1.0]))
            total += step.reward.sum()
        return total

    assert total_reward(care=1) < 2 * total_reward(care=0) < 0


def test_the_pettingzoo_view_passes_its_checks_as_agents_come_and_go():
    view = parallel_env(BUSY, adoption=0.3, window_s=120)
    parallel_api_test(view, num_cycles=2000)
    met, ended = set(view.reset(seed=4)[0]), set()
    while view.agents:
        _, _, terminations, _, _ = view.step(dict.fromkeys(view.agents, np.ones(1)))
        met |= set(terminations)
        ended |= {name for name, over in terminations.items() if over}
    assert met == ended and len(met) == view.env.roads.arrivals["equipped"].sum() > 3
