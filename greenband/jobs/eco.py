"""Eco-driving: learn a residual on a nominal policy, or tune that policy itself."""

from pydantic import Field

from greenband.jobs.driving import DrivingJob, DrivingSettings
from greenband.policies.settings import CommonPPOSettings
from greenband.runs.settings import TrainingSettings, default_for


class ResidualSettings(DrivingSettings, TrainingSettings, CommonPPOSettings):
    algorithm: str = default_for(TrainingSettings, "algorithm", "greenband.platform.rllib.eco:configure")
    validation_seeds: int = default_for(TrainingSettings, "validation_seeds", 1)
    lr: float = default_for(CommonPPOSettings, "lr", 2e-3)
    horizon_s: float = default_for(CommonPPOSettings, "horizon_s", 100.0)
    entropy: float = default_for(CommonPPOSettings, "entropy", 0.01)
    steps: int = Field(26_000_000, ge=0, description="steps of one agent slot to learn from; a third hold a decision")
    cases: int = Field(64, ge=1, le=1024, description="approaches that each runner simulates at once")
    decision_s: int = Field(2, ge=1, le=10, description="how long a residual is held in training; in use, a second")
    polishing: float = Field(0.3, ge=0, lt=1, description="the last share of updates, which compare whole episodes")
    exploration_mps2: float = Field(0.4, gt=0, description="the deviation of actions at the start")


class EcoJob(DrivingJob[ResidualSettings]):
    settings_model = ResidualSettings
    task = "greenband.platform.training:Training"
    uses_gpu = True


class GlosaSettings(DrivingSettings):
    rounds: int = Field(24, ge=1, le=10_000, description="of evolution, each on other approaches and arrivals")
    population: int = Field(14, ge=2, le=1024, description="candidates in a round")
    approaches: int = Field(15, ge=1, description="that each round draws from those for training")


class GlosaJob(DrivingJob[GlosaSettings]):
    settings_model = GlosaSettings
    task = "greenband.jobs.glosa_search:GlosaSearch"
