"""The settings of PPO. They live here so that they can be checked before torch or Ray is imported."""

from pydantic import BaseModel, ConfigDict, Field


class CommonPPOSettings(BaseModel):
    """Those of every job that learns by PPO. The defaults are for traffic lights."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    minibatch: int = Field(1024, ge=8, description="decisions in each gradient step")
    epochs: int = Field(1, ge=1, le=100, description="passes over each batch")
    lr: float = Field(3e-3, gt=0, description="the learning rate at the start; it falls to zero")
    horizon_s: float = Field(60.0, gt=0, description="a reward this far ahead counts 1/e")
    trace_s: float = Field(10.0, gt=0, description="how far ahead advantages use rewards rather than values")
    clip: float = Field(0.2, gt=0, description="PPO's limit on the change in an action's probability")
    entropy: float = Field(0.03, ge=0, description="the bonus for exploring at the start; it falls to zero")
    hidden: int = Field(64, ge=1, le=4096, description="width of the model's layers")


class PPOSettings(CommonPPOSettings):
    """For traffic lights."""

    worlds: int | None = Field(None, ge=1, le=4096, description="simulated at once by each runner; chosen by default")
    batch: int = Field(32_768, ge=64, description="steps of one light in each update, from all runners together")
    barrier: float = Field(0.001, ge=0, description="the penalty for giving up on an action; it falls to zero")
    spillback: float = Field(1.0, ge=0, description="the bonus for emptying a road whose queue blocks other traffic")
