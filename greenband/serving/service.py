"""What the gateway, the replicas and `load` know of a job."""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from greenband.errors import UserError
from greenband.runs.product import Product

M = TypeVar("M", bound=BaseModel)
Call = Callable[[Any, str], Awaitable[Any]]  # has a replica `answer`; calls with the same key go to the same replica


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Refused(UserError):
    """A request that is well formed, and still cannot be answered. Like every refusal, it starts with the field."""

    def __init__(self, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.status = status


def complaint(error: Mapping[str, Any]) -> str:
    """One of Pydantic's errors as a line that names the field. It does not repeat the input, which may be huge."""
    field = ".".join(str(part)[:60] for part in error["loc"]) or "body"
    reason = error["msg"].removeprefix("Value error, ")
    return f"{field}: {reason[0].lower()}{reason[1:]}"


def parse(model: type[M], fields: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise UserError(complaint(error.errors()[0])) from None


class Service(ABC):
    """A policy with all that it needs to answer requests. It reaches replicas pickled, before its first request."""

    name: ClassVar[str]  # requests go to /name
    request: ClassVar[type[Message]]
    reply: ClassVar[type[Message]]
    desk: ClassVar[str] = "greenband.serving.desk:Desk"

    def __init__(self, product: Product) -> None:
        self.product = product
        self._take(product.file)

    def with_policy(self, file: Path) -> Self:
        """The same service under another policy."""
        successor = copy.copy(self)
        successor._take(file)
        return successor

    def step(self, **fields: Any) -> Any:
        """Answer one request in this process. The fields and the reply are those of the HTTP API."""
        return self.answer(parse(self.request, fields))

    def reset(self) -> None:  # noqa: B027
        """Forget the steps so far, for a new simulation."""

    def about(self) -> dict[str, Any]:
        """What a client needs to know."""
        return {"job": self.name, "policy": self.policy}

    @abstractmethod
    def adopt(self, file: Path) -> None:
        """Read a policy, and raise `UserError` unless it fits."""

    @abstractmethod
    def warm_up(self) -> None:
        """Load the kernels, so that the first request is as quick as the rest."""

    @abstractmethod
    def answer(self, work: Any) -> Any:
        """Do what the desk hands on: by default, turn a request into its reply."""

    def _take(self, file: Path) -> None:
        self.adopt(file)
        self.policy = hashlib.sha256(file.read_bytes()).hexdigest()[:12]
        self.warm_up()
