from contextlib import nullcontext

import numpy as np
import pytest

from greenband.envs.eco.env import EcoEnv
from greenband.envs.eco.settings import EcoSettings
from greenband.errors import UserError
from greenband.evaluation.eco import score_cases
from greenband.policies.eco.advice import Adviser, Vehicle
from greenband.policies.eco.glosa import Glosa, NoAdvice
from greenband.policies.eco.loading import describe_nominal, load_driver
from greenband.policies.eco.model import Residual
from greenband.policies.file import PolicyFile
from greenband.scenarios.eco.approach import Approach
from greenband.scenarios.eco.arrivals import Case
from greenband.scenarios.eco.roads import build_roads

APPROACH = Approach(300, 2, 0.01, 14, 600, 30, 30)
CASES = [Case(APPROACH, 1, 0, 300)]


def save(path, description, shift=0.0):
    weights = {name: tensor.numpy() + shift for name, tensor in Residual(8).state_dict().items()}
    PolicyFile("eco", description, weights).save(path)
    return path


def test_glosa_saves_stops_and_emissions():
    [idm], [glosa] = (score_cases(CASES, driver, EcoSettings(), 0, "fast") for driver in (None, Glosa()))
    assert glosa["stops"] < 0.3 * idm["stops"]
    assert glosa["co2_g"] < 0.95 * idm["co2_g"]


def test_an_untrained_residual_drives_exactly_as_the_nominal_policy_in_its_file(tmp_path):
    nominal = Glosa(standoff_m=60.0)
    driver = load_driver(save(tmp_path / "policy.safetensors", describe_nominal("glosa", nominal)))
    own, same, other = (
        score_cases(CASES, each, EcoSettings(), 0, "fast")["co2_g"] for each in (driver, nominal, Glosa())
    )
    assert own == same != other


def test_a_file_does_not_make_us_import_its_nominal_policy(tmp_path):
    name = "greenband.policies.eco.glosa:NoAdvice"
    file = save(tmp_path / "policy.safetensors", {"nominal": name})
    with pytest.raises(UserError, match="if you trust that code"):
        load_driver(file)
    assert load_driver(file, trusted=name)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [(-1, ""), ([[-1], [-1]], ""), ([-1], r"\(2,\), not the shape \(1,\)"), (None, "not None"), (np.nan, "not nan")],
)
def test_a_users_driver_must_give_a_number_for_each_vehicle(monkeypatch, answer, fault):
    monkeypatch.setattr(NoAdvice, "act", lambda self, states: answer)
    adviser, vehicles = Adviser(f"{NoAdvice.__module__}:NoAdvice"), [Vehicle(0, 200, 10), Vehicle(1, 200, 10)]
    with pytest.raises(UserError, match=fault) if fault else nullcontext():
        assert adviser.advise(APPROACH, 0, vehicles) == [-1, -1]


def test_advice_from_plain_states_is_what_the_vehicles_do_in_simulation(tmp_path):
    file = save(tmp_path / "policy.safetensors", describe_nominal("glosa", Glosa()), shift=0.01)
    adviser, driver = Adviser(file), load_driver(file)
    env = EcoEnv(iter([build_roads([Case(APPROACH, 0.5, 0, 100)], 0)]), EcoSettings(), agents=100)
    step, compared = env.reset(), 0
    for second in range(100):
        rows = env.traffic.order[::-1]
        fields = ["track", "distance_m", "speed_mps", "accel_mps2", "equipped", "desired_mps"]
        vehicles = [Vehicle(*each) for each in env.traffic.cars[fields][rows].tolist()]
        advice = adviser.advise(APPROACH, second % APPROACH.cycle_s, vehicles, adoption=0.5)
        step = env.step(driver.act(step.observation["vehicle"][0]))
        for car, advised in zip(env.traffic.cars[rows], advice, strict=True):
            assert (advised is None) == (not car["equipped"])
            if car["equipped"] and not car["left_s"]:
                assert car["accel_mps2"] == pytest.approx(advised, abs=0.05)
                compared += 1
    assert compared > 300


def test_advice_stops_at_red_and_refuses_nonsense():
    adviser = Adviser("glosa")
    assert adviser.advise(APPROACH, 40, [Vehicle(0, distance_m=25, speed_mps=14)])[0] <= -3
    with pytest.raises(UserError, match="vehicle 0: speed_mps=nan"):
        adviser.advise(APPROACH, 40, [Vehicle(0, 25, np.nan)])
