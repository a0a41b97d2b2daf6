import pytest

from greenband import UserError
from greenband.platform.resources import Share, share_out
from tests.toy import ToySettings

NODES = [{"memory": 1}, {"CPU": 8, "GPU": 1}, {"CPU": 8}, {"CPU": 4}]


@pytest.mark.parametrize(
    ("settings", "trials", "offer_gpus", "expected"),
    [
        ({}, 1, False, Share(concurrent=1, cpus=8, gpus=0, runners=0)),
        ({}, 100, False, Share(concurrent=20, cpus=1, gpus=0, runners=0)),
        ({}, 3, False, Share(concurrent=3, cpus=4, gpus=0, runners=0)),
        ({"cpus": 6, "max_concurrent": 2}, 100, False, Share(concurrent=2, cpus=3, gpus=0, runners=0)),
        ({"runners": 4}, 100, False, Share(concurrent=4, cpus=1, gpus=0, runners=4)),
        ({}, 1, True, Share(concurrent=1, cpus=8, gpus=1, runners=0)),
        ({}, 2, True, Share(concurrent=2, cpus=8, gpus=0, runners=0)),
        ({"gpus": 1}, 2, True, Share(concurrent=1, cpus=8, gpus=1, runners=0)),
        ({"cpus": 64, "wait_s": 600}, 16, False, Share(concurrent=16, cpus=4, gpus=0, runners=0)),
        ({"cpus": 64, "wait_s": 600}, 100, False, Share(concurrent=64, cpus=1, gpus=0, runners=0)),
    ],
)
def test_shares_fit_the_bounds_and_the_nodes(settings, trials, offer_gpus, expected):
    assert share_out(ToySettings(**settings), trials, NODES, offer_gpus) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"cpus": 21}, "21 CPU and Ray has 20"), ({"runners": 20}, "21 CPU"), ({"gpus": 2}, "2 GPU and Ray has 1")],
)
def test_more_than_there_is_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        share_out(ToySettings(**settings), 1, NODES, False)
