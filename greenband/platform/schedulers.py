"""Tune's schedulers, on a clock that every task shares: the percentage of its work that is done."""

import random
from collections.abc import Callable
from typing import Any

from ray.tune.experiment import Trial as TuneTrial
from ray.tune.schedulers import ASHAScheduler, FIFOScheduler, PopulationBasedTraining, TrialScheduler

from greenband.runs.settings import Settings

_RESAMPLE_PROBABILITY = 0.25


class _Population(PopulationBasedTraining):
    """A laggard takes a leader's checkpoint and a point near the leader's, and keeps its own number and seed."""

    def __init__(self, settings: Settings, concurrent: int) -> None:
        super().__init__(
            time_attr="percent",
            metric="cost",
            mode="min",
            perturbation_interval=20,
            custom_explore_fn=dict,
            require_attrs=False,
            log_config=False,
            synch=True,  # so that a trial is compared only with trials that have done as much
        )
        self._space = {name: axis for name, axis in settings.space.items() if not axis.grid}
        self._random = random.Random(settings.seed)
        self._concurrent = concurrent

    def on_trial_add(self, tune_controller: Any, trial: TuneTrial) -> None:
        super().on_trial_add(tune_controller, trial)
        trial.set_status(TuneTrial.PAUSED)  # Tune starts every pending trial that fits, whatever the study's bounds

    def choose_trial_to_run(self, tune_controller: Any) -> TuneTrial | None:
        active = [trial for trial in tune_controller.get_trials() if trial.status in (trial.PENDING, trial.RUNNING)]
        return super().choose_trial_to_run(tune_controller) if len(active) < self._concurrent else None

    def _get_new_config(self, trial: TuneTrial, trial_to_clone: TuneTrial) -> tuple[dict[str, Any], dict[str, Any]]:
        own, leader = trial.config["trial"], trial_to_clone.config["trial"]["point"]
        perturbed = {name: self._near(name, leader[name]) for name in self._space}
        return trial.config | {"trial": own | {"point": own["point"] | perturbed, "perturbed": perturbed}}, {}

    def _near(self, name: str, value: Any) -> Any:
        axis = self._space[name]
        if self._random.random() < _RESAMPLE_PROBABILITY:
            return axis.at(self._random.random())
        if axis.bounds is None:
            return value
        low, high = axis.bounds
        moved = min(max(value * self._random.choice((0.8, 1.25)), low), high)
        return round(moved) if axis.randint else moved


def _asha(settings: Settings, concurrent: int) -> TrialScheduler:
    return ASHAScheduler(time_attr="percent", metric="cost", mode="min", grace_period=25, reduction_factor=2)


SCHEDULERS: dict[str, Callable[[Settings, int], TrialScheduler]] = {
    "none": lambda settings, concurrent: FIFOScheduler(),
    "asha": _asha,
    "pbt": _Population,
}
