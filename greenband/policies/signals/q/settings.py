"""The settings of Q-learning. They live here so that they can be checked before torch or Ray is imported."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Parts(BaseModel):
    """What an eMARLIN network is assembled from."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: Literal["mlp", "lstm", "transformer"] = Field("mlp", description="makes a light's embedding")
    messages: bool = Field(False, description="each light also decides from its neighbours' embeddings")
    weights: Literal["per-junction", "shared"] = Field("per-junction", description="a set for each light, or one")
    hidden: int = Field(64, ge=1, le=1024, description="width of the hidden layers")
    embedding: int = Field(32, ge=2, le=512, description="width of the embedding, which is also the message")
    history: int = Field(16, ge=2, le=256, description="steps that a Transformer sees, and that warm up an LSTM")
    heads: int = Field(2, ge=1, le=16, description="of the Transformer's attention")


class ReplaySettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    worlds: int | None = Field(None, ge=1, le=4096, description="simulated at once by each runner; chosen by default")
    replay: int = Field(300_000, ge=1000, le=10_000_000, description="steps of one light that are kept for replay")
    reuse: float = Field(2.0, gt=0, le=1000, description="how often a step is replayed, on average")
    minibatch: int = Field(1024, ge=8, le=1_000_000, description="steps of one light in each gradient step")
    lr: float = Field(3e-3, gt=0, description="the learning rate at the start; it falls to zero")
    horizon_s: float = Field(40.0, gt=0, description="a reward this far ahead counts 1/e")
    trace_s: float = Field(10.0, gt=0, description="how far ahead targets use rewards rather than values")
    target_every: int = Field(50, ge=1, description="gradient steps between two copies to the target network")
    exploration: float = Field(0.2, ge=0, le=1, description="the share of random choices at the start; it falls")
