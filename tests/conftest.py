import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark scenarios, which are not part of the project."""
    if "GREENBAND_DATA" not in os.environ:
        pytest.skip("GREENBAND_DATA does not name the benchmark scenarios")
    return Path(os.environ["GREENBAND_DATA"])


@pytest.fixture(scope="session")
def shared_ray():
    """One embedded Ray for every test that needs one, since starting it takes seconds. The verbs use it if it is up."""
    from greenband.platform.embedded import embedded_ray

    with embedded_ray(cpus=2):
        yield
