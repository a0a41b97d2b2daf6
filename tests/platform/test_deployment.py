import re
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import validate_config

ROOT = Path(__file__).parents[2]


def test_cluster_yaml_passes_rays_schema_and_keeps_the_dashboard_on_loopback():
    config = yaml.safe_load((ROOT / "cluster.yaml").read_text())
    validate_config({"cluster_synced_files": [], **config})  # `ray up` fills this key in
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert "--env RAY_AUTH_MODE=token" in config["docker"]["run_options"]


@pytest.mark.parametrize("name", ["cluster.yaml", "deploy/Dockerfile", "deploy/rayjob.yaml"])
def test_pinned_versions_are_the_tested_ones(name):
    tested = dict(re.findall(r"(.+)==(.+)", (ROOT / "constraints.txt").read_text()), greenband=version("greenband"))
    pins = re.findall(r'(ray|torch|greenband)(?:Version: "|==|[:-])(\d+\.\d+\.\d+)', (ROOT / name).read_text())
    assert pins
    assert pins == [(package, tested[package]) for package, _ in pins]
