"""Eco-driving: learn a residual on a nominal policy, or tune that policy itself."""

from pydantic import Field

from greenband.jobs.driving import DrivingJob, DrivingSettings
from greenband.runs.settings import MAX_SEEDS, TrainingSettings


class ResidualSettings(DrivingSettings, TrainingSettings):
    algorithm: str = Field("greenband.platform.rllib.eco:configure", description="module:function, as for signals")
    steps: int = Field(26_000_000, ge=0, description="steps of one agent slot to learn from; a third hold a decision")
    validations: int = Field(4, ge=1, description="policies, evenly spaced, of which the best is kept")
    validation_seeds: int = Field(1, ge=1, le=MAX_SEEDS, description="on how many seeds they are compared")
    cases: int = Field(64, ge=1, le=1024, description="approaches that each runner simulates at once")
    decision_s: int = Field(2, ge=1, le=10, description="how long a residual is held in training; in use, a second")
    polishing: float = Field(0.3, ge=0, lt=1, description="the last share of updates, which compare whole episodes")
    minibatch: int = Field(1024, ge=8, description="decisions in each gradient step")
    epochs: int = Field(1, ge=1, le=100, description="passes over each batch")
    lr: float = Field(2e-3, gt=0, description="the learning rate at the start; it falls to zero")
    horizon_s: float = Field(100.0, gt=0, description="a reward this far ahead counts 1/e")
    trace_s: float = Field(10.0, gt=0, description="how far ahead advantages use rewards rather than values")
    clip: float = Field(0.2, gt=0, description="PPO's limit on the change in an action's probability")
    entropy: float = Field(0.01, ge=0, description="the bonus for exploring at the start; it falls to zero")
    exploration_mps2: float = Field(0.4, gt=0, description="the deviation of actions at the start")
    hidden: int = Field(64, ge=1, le=4096, description="width of the model's layers")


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
