"""Signal control by deep Q-learning: DQN, eMARLIN and PressLight are settings of this one job."""

from pydantic import field_validator

from greenband.jobs.signals import SignalLearningJob, SignalLearningSettings
from greenband.policies.signals.q.settings import Parts, ReplaySettings
from greenband.runs.settings import default_for

# A step costs several times what it does in PPO. These keep the slowest encoder within the time budget.
_FAST_RUNS, _SUMO_RUNS = 600, 60  # of the whole scenario
_MOST_STEPS_OF_A_LIGHT, _LEAST_FAST_STEPS, _MOST_STEPS = 400_000, 1_000_000, 10_000_000


class QLearningSettings(SignalLearningSettings, ReplaySettings):
    reward: str | None = default_for(SignalLearningSettings, "reward", "queue")

    @field_validator("model")
    @classmethod
    def _no_model(cls, model: str | None) -> None:
        if model:
            raise ValueError("Q-learning builds its own model; for yours, use the experiment signals, or algorithm=")


class DQNSettings(QLearningSettings, Parts):
    algorithm: str = default_for(QLearningSettings, "algorithm", "greenband.platform.rllib.emarlin:configure")
    observation: str | None = default_for(QLearningSettings, "observation", "lanes")


class DQNJob(SignalLearningJob[DQNSettings]):
    settings_model = DQNSettings

    def default_steps(self, engine: str) -> int:
        runs, least = (_FAST_RUNS, _LEAST_FAST_STEPS) if engine == "fast" else (_SUMO_RUNS, 0)
        per_light = runs * (self.scenario.end_s - self.scenario.begin_s) / self.settings.decision_s
        return max(least, min(int(min(per_light, _MOST_STEPS_OF_A_LIGHT)) * len(self.lights), _MOST_STEPS))
