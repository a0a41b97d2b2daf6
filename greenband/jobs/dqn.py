"""Signal control by deep Q-learning: DQN, eMARLIN and PressLight are settings of this one job."""

from pydantic import field_validator

from greenband.jobs.signals import SignalLearningJob, SignalLearningSettings
from greenband.policies.signals.q.settings import Parts, ReplaySettings
from greenband.runs.settings import default_for

_STEPS_OF_EACH_LIGHT, _LEAST_STEPS = 400_000, 2_000_000  # a step costs several times what it does in PPO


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
        return min(super().default_steps(engine), max(_STEPS_OF_EACH_LIGHT * len(self.lights), _LEAST_STEPS))
