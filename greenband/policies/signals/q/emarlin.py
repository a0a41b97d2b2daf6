"""eMARLIN (Wang et al.): each light encodes what it has seen, tells its neighbours, and values its stages."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from greenband.policies.signals.q.encoders import ENCODERS
from greenband.policies.signals.q.layers import Dense, squash, unsquash
from greenband.policies.signals.q.network import Layout, QNetwork, Tensors
from greenband.policies.signals.q.settings import Parts

_ADVANTAGE_SCALE = 0.25  # one decision changes a value little


class EMarlin(QNetwork):
    """Without messages, this is independent DQN."""

    neighbours: Tensor

    def __init__(self, layout: Layout, parts: Parts) -> None:
        super().__init__(layout)
        sets = 1 if parts.weights == "shared" else len(layout.neighbours)
        self.register_buffer("neighbours", torch.tensor(layout.neighbours, dtype=torch.int64), persistent=False)
        self.sense, self.embed = (
            Dense(sets, layout.width, parts.hidden, 2**0.5),
            Dense(sets, parts.hidden, parts.embedding),
        )
        self.encoder = ENCODERS[parts.encoder](sets, parts)
        self.lead, self.memory_size = self.encoder.lead, self.encoder.memory_size
        self.own = Dense(sets, parts.embedding, parts.hidden)
        heard = self.neighbours.shape[1] * parts.embedding * parts.messages
        self.heard = Dense(sets, heard, parts.hidden, gain=0.1, bias=False) if heard else None
        self.head = Dense(sets, parts.hidden, 1 + layout.actions, gain=0.1)

    def values(self, steps: Tensors, real: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        allowed = steps["action_mask"].float()
        tokens = self.embed(self.sense(squash(steps["seen"])).relu_())
        embeddings, memory = self.encoder(tokens, real, memory, allowed.shape[2])
        hidden = self.own(embeddings)
        if self.heard is not None:
            hidden = hidden + self.heard(self._messages(embeddings, steps.get("delivered")))
        level, advantages = self.head(hidden.relu_()).split([1, self.layout.actions], dim=-1)
        usual = (advantages * allowed).sum(-1, keepdim=True) / allowed.sum(-1, keepdim=True).clamp_min(1)
        return unsquash(level + _ADVANTAGE_SCALE * (advantages - usual)), memory

    def _messages(self, embeddings: Tensor, delivered: Tensor | None) -> Tensor:
        """The neighbours' embeddings side by side, with zeros for one that is lost. No gradient goes back."""
        sent = pad(embeddings.detach(), (0, 0, 0, 0, 0, 0, 0, 1))  # the last agent, number -1, is nobody
        received = sent[self.neighbours].permute(0, 2, 3, 1, 4)
        return (received if delivered is None else received * delivered[..., None]).flatten(-2)
