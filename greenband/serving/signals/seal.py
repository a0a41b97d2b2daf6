"""The state that travels with the client, signed so that a changed or invented one is known for what it is."""

import base64
import hashlib
import hmac
import struct
from dataclasses import dataclass

from greenband.errors import UserError
from greenband.serving.signals.session import Snapshot

_HEAD = struct.Struct("<8sQd")  # client, sequence, due_s
_SIGNATURE_BYTES = 16


@dataclass(frozen=True)
class State:
    client: str  # 16 hexadecimal digits
    sequence: int
    snapshot: Snapshot


class Seal:
    """Servers with the same token, lights and timing accept each other's states."""

    def __init__(self, *facts: object) -> None:
        self._key = hashlib.sha256(repr(facts).encode()).digest()

    def close(self, state: State) -> str:
        body = _HEAD.pack(bytes.fromhex(state.client), state.sequence, state.snapshot.due_s) + state.snapshot.arrays
        return base64.urlsafe_b64encode(self._sign(body) + body).decode()

    def open(self, text: str) -> State:
        try:
            signed = base64.urlsafe_b64decode(text)
        except ValueError:
            signed = b""
        signature, body = signed[:_SIGNATURE_BYTES], signed[_SIGNATURE_BYTES:]
        if len(body) < _HEAD.size or not hmac.compare_digest(signature, self._sign(body)):
            raise UserError("state: not one that a server of these lights gave out; return it as it came")
        client, sequence, due_s = _HEAD.unpack_from(body)
        return State(client.hex(), sequence, Snapshot(due_s, body[_HEAD.size :]))

    def _sign(self, body: bytes) -> bytes:
        return hmac.digest(self._key, body, "sha256")[:_SIGNATURE_BYTES]
