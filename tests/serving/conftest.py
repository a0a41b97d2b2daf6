import pytest

import greenband
from tests.delivered import finished_run, record_traffic, write_rule, write_street


@pytest.fixture(scope="package")
def street(tmp_path_factory):
    return write_street(tmp_path_factory.mktemp("street"))


@pytest.fixture(scope="package")
def run(street, tmp_path_factory):
    return finished_run(tmp_path_factory.mktemp("run"), "rule", write_rule, scenario=str(street))


@pytest.fixture(scope="package")
def service(run):
    """Tests take sessions or copies of it, and never step it."""
    return greenband.load(run)


@pytest.fixture(scope="package")
def traffic(service, street):
    from greenband.scenarios.load import load_scenario

    return record_traffic(load_scenario(street), 150)
