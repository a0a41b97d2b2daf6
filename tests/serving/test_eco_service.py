import pytest
import requests

import greenband
from greenband.errors import UserError
from greenband.policies.eco.advice import Adviser, Vehicle
from greenband.policies.eco.glosa import Glosa
from greenband.policies.eco.loading import describe_nominal
from greenband.policies.eco.model import Residual
from greenband.policies.file import PolicyFile
from greenband.scenarios.eco.approach import Approach
from tests.delivered import serving

ROAD = {"length_m": 250, "lanes": 1, "slope": 0, "limit_mps": 14, "inflow_vph": 600, "green_s": 30, "red_s": 30}
CARS = [{"lane": 0, "distance_m": 2, "speed_mps": 0, "equipped": False}, {"lane": 0, "distance_m": 40, "speed_mps": 14}]
REQUEST = {"approach": ROAD, "cycle_time_s": 40, "vehicles": CARS}


def test_a_car_that_nears_a_queue_at_red_is_told_to_brake(tmp_path):
    weights = {name: each.numpy() + 0.01 for name, each in Residual(8).state_dict().items()}
    PolicyFile("eco", describe_nominal("glosa", Glosa()), weights).save(file := tmp_path / "policy.safetensors")
    with serving(greenband.load(file)) as (server, _):
        advice = requests.post(f"{server.url}/eco", json=REQUEST).json()["accel_mps2"]
        assert advice == Adviser(file).advise(Approach(**ROAD), 40, [Vehicle(**car) for car in CARS])
        assert advice[0] is None and advice[1] < -1
        assert requests.post(f"{server.url}/eco", json=REQUEST | {"vehicles": []}).json()["accel_mps2"] == []
        for changes, named in (
            ({"vehicles": [CARS[0] | {"speed_mps": -1}]}, "speed_mps"),
            ({"vehicles": [CARS[0] | {"lane": 3}]}, "lane"),
            ({"vehicles": CARS * 5001}, "vehicles"),
            ({"approach": ROAD | {"slope": 5}}, "slope"),
            ({"cycle_time_s": 999}, "cycle_time_s"),
        ):
            response = requests.post(f"{server.url}/eco", json=REQUEST | changes)
            assert response.status_code == 422
            assert named in response.json()["detail"]


def test_a_car_goes_on_at_yellow_only_if_the_stated_yellow_lets_it_cross(tmp_path):
    """At 14 m/s it needs 1.5 s for its 21 m, and 2 s of the yellow are gone. ITE's lasts 4 s."""
    PolicyFile("eco", describe_nominal("glosa", Glosa()), {}).save(file := tmp_path / "policy.safetensors")
    policy, car = greenband.load(file), {"lane": 0, "distance_m": 21, "speed_mps": 14}
    [usual], [short] = (
        policy.step(approach=road, cycle_time_s=32, vehicles=[car]).accel_mps2
        for road in (ROAD, ROAD | {"yellow_s": 3})
    )
    assert usual == 0 and short < -3


def test_a_file_cannot_name_the_code_under_its_residual(tmp_path):
    PolicyFile("eco", {"nominal": "os:abort"}, {}).save(tmp_path / "policy.safetensors")
    with pytest.raises(UserError, match="if you trust that code"):
        greenband.load(tmp_path / "policy.safetensors")
