"""How a driver's saving holds up when its accelerations are disturbed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from greenband.envs.eco.env import Driver
from greenband.envs.eco.settings import EcoSettings
from greenband.evaluation.eco import score_cases
from greenband.scenarios.eco.arrivals import Case

_BIAS_DEVIATION_MPS2 = 0.3
_CURVES = {"noise": (0.0, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0), "bias": (-0.5, -0.3, -0.1, 0.0, 0.1, 0.3, 0.5)}


def noise_curves(cases: Sequence[Case], driver: Driver, settings: EcoSettings, cpus: int) -> Iterator[dict[str, Any]]:
    """Points of both curves from the fast engine, and their end points again from SUMO."""
    adoptions = np.array([case.adoption for case in cases])
    for engine in ("fast", "sumo"):
        idm = score_cases(cases, None, settings, 0, engine, cpus)
        for curve, levels in _CURVES.items():
            for level in levels if engine == "fast" else (levels[0], levels[-1]):
                noisy = settings.model_copy(update={"noise": _BIAS_DEVIATION_MPS2, "bias": 0.0} | {curve: level})
                accounts = score_cases(cases, driver, noisy, 0, engine, cpus)
                for adoption in settings.adoptions:
                    own, before_g = accounts[adoptions == adoption], idm["co2_g"][adoptions == adoption].sum()
                    point = {"curve": curve, "level": level, "adoption": adoption, "engine": engine}
                    counts = {name: int(own[name].sum()) for name in ("collisions", "red_runs")}
                    yield point | {"co2": float(own["co2_g"].sum() / before_g - 1)} | counts
