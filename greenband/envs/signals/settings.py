"""The settings of signal control, shared by training, evaluation and the environment views."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class SignalSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    signals: tuple[str, ...] | None = Field(None, description="ids of the lights to control; all by default")
    timing: Literal["safe", "resco"] = Field("safe", description="the rules that the signal machine enforces")
    decision_s: int = Field(1, ge=1, le=60, description="time between two decisions")
    detection_m: float = Field(200.0, ge=10, le=1000, description="how far from a stop line vehicles are seen")
    demand_scale: float = Field(1.0, gt=0, le=10, description="traffic, as a multiple of the scenario's")
    metrics: bool = Field(False, description="also measure key routes, speed, throughput, fairness and stop-and-go")
    observation: str | None = Field(None, description="your own observation, as module:Class")
    reward: str | None = Field(None, description="your own reward, as module:Class")
    model: str | None = Field(None, description="your own torch model, as module:Class")
