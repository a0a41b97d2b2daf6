"""The settings of eco-driving, shared by training, evaluation and the PettingZoo view."""

from pydantic import BaseModel, ConfigDict, Field

PAPER_ADOPTIONS = (0.2, 1.0)


class EcoSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    adoption: float | None = Field(None, gt=0, le=1, description="share of vehicles equipped; by default 0.2 and 1")
    window_s: int = Field(600, ge=30, le=7200, description="how long vehicles keep arriving")
    noise: float = Field(0.0, ge=0, le=100, description="deviation of the noise on each acceleration, in m/s2")
    bias: float = Field(0.0, ge=-100, le=100, description="mean of that noise")
    time_gps: float = Field(0.3, ge=0, description="the reward's price of a second of travel, in grams of CO2")
    care: float = Field(0.75, ge=0, le=1, description="the reward counts the nth vehicle behind by this to the power n")
    team: float = Field(0.05, ge=0, le=1, description="the share of the reward that is the whole approach's cost")
    green_gps: float = Field(40.0, ge=0, description="the reward's price of a second of green wasted under full load")

    @property
    def adoptions(self) -> tuple[float, ...]:
        return (self.adoption,) if self.adoption else PAPER_ADOPTIONS
