"""Where a server listens, and its limits."""

from pydantic import BaseModel, ConfigDict, Field

from greenband.serving import DEFAULT_HOST, DEFAULT_PORT

TOKEN_VARIABLE = "GREENBAND_TOKEN"

MAX_CLIENTS = 1000
MAX_REQUEST_BYTES = 16 * 2**20
MAX_POLICY_BYTES = 256 * 2**20


class ServerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    host: str = Field(DEFAULT_HOST, min_length=1)
    port: int = Field(DEFAULT_PORT, ge=0, le=65535)
    token: str | None = Field(None, min_length=16, repr=False)
    replicas: int = Field(1, ge=1, le=64)
    clients: int = Field(100, ge=1, le=MAX_CLIENTS)
