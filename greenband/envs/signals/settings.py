"""The settings of signal control, shared by training, evaluation and the environment views."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from greenband.plugins import is_reference

OBSERVATIONS = {
    "stages": "greenband.envs.signals.observation:StageObservation",
    "lanes": "greenband.envs.signals.lanes:LaneObservation",
    "queues": "greenband.envs.signals.lanes:QueueObservation",
    "segments": "greenband.envs.signals.pressure:SegmentObservation",
}
REWARDS = {
    "delay": "greenband.envs.signals.reward:DelayReward",
    "queue": "greenband.envs.signals.lanes:QueueReward",
    "pressure": "greenband.envs.signals.pressure:PressureReward",
}
FAULTS = ("dead_detectors", "detector_noise", "lost_messages")


class SignalSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    signals: tuple[str, ...] | None = Field(None, description="ids of the lights to control; all by default")
    timing: Literal["safe", "resco"] = Field("safe", description="the rules that the signal machine enforces")
    decision_s: int = Field(1, ge=1, le=60, description="time between two decisions")
    detection_m: float = Field(200.0, ge=10, le=1000, description="how far from a stop line vehicles are seen")
    demand_scale: float = Field(1.0, gt=0, le=10, description="traffic, as a multiple of the scenario's")
    metrics: bool = Field(False, description="also measure key routes, speed, throughput, fairness and stop-and-go")
    observation: str | None = Field(
        None, description=f"{', '.join(OBSERVATIONS)} or module:Class; the first by default"
    )
    reward: str | None = Field(None, description=f"{', '.join(REWARDS)} or module:Class; the first by default")
    model: str | None = Field(None, description="your own torch model, as module:Class")
    dead_detectors: float = Field(0.0, ge=0, le=1, description="the chance that a lane's detector is dead for a run")
    detector_noise: float = Field(0.0, ge=0, le=1, description="the standard error of a lane's count, as a share of it")
    lost_messages: float = Field(0.0, ge=0, le=1, description="the chance that a message to a neighbour is lost")

    @field_validator("observation", "reward")
    @classmethod
    def _known(cls, name: str | None, info: ValidationInfo) -> str | None:
        built_in = OBSERVATIONS if info.field_name == "observation" else REWARDS
        if name is not None and name not in built_in and not is_reference(name):
            raise ValueError(f"choose from {', '.join(built_in)}, or give module:Class")
        return name

    def describe_faults(self) -> str:
        """What to add to a table's caption."""
        faults = "".join(f", {name}={getattr(self, name):g}" for name in FAULTS if getattr(self, name))
        return faults and f"{faults} (not for SUMO's own programs)"
