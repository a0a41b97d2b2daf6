"""eMARLIN's encoders, which turn a light's own steps into embeddings.

Each takes `steps` [agent, row, time, width], oldest first; `real` [agent, row, time, 1], which is 0 at padding; its
`memory` of earlier steps, [agent, row, size], all zeros at the start; and how many of the last steps are `wanted`.
It returns their embeddings and its new memory. Acting gives it one step at a time, and replay many at once.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from greenband.policies.signals.q.layers import Dense
from greenband.policies.signals.q.settings import Parts

_LONGEST_PERIOD = 100.0  # of the positions, over 2 pi. Text uses 10,000, which hardly varies over a short history
_HIDDEN = -1e9  # the score of padding


class Memoryless(nn.Module):
    lead = 0  # earlier steps that replay has to supply
    memory_size = 1  # never read; ONNX has no use for an empty tensor

    def __init__(self, sets: int, parts: Parts) -> None:
        super().__init__()

    def forward(self, steps: Tensor, real: Tensor, memory: Tensor, wanted: int) -> tuple[Tensor, Tensor]:
        return steps, memory


class LSTM(nn.Module):
    def __init__(self, sets: int, parts: Parts) -> None:
        super().__init__()
        width = parts.embedding
        self.lead, self.memory_size = parts.history - 1, 2 * width
        self.entering, self.recurrent = Dense(sets, width, 4 * width), Dense(sets, width, 4 * width, bias=False)
        nn.init.ones_(self.entering.get_parameter("bias")[..., :width])  # forget little at first

    def forward(self, steps: Tensor, real: Tensor, memory: Tensor, wanted: int) -> tuple[Tensor, Tensor]:
        if steps.shape[2] > wanted:
            with torch.no_grad():  # the earlier steps only warm the state up
                _, memory = self._run(steps[:, :, :-wanted], real[:, :, :-wanted], memory)
        return self._run(steps[:, :, -wanted:], real[:, :, -wanted:], memory)

    def _run(self, steps: Tensor, real: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        (output, cell), outputs = memory.chunk(2, dim=-1), []
        for entering, present in zip(self.entering(steps).unbind(2), real.unbind(2), strict=True):
            forget, admit, show, candidate = (entering + self.recurrent(output)).sigmoid_().chunk(4, dim=-1)
            cell = torch.addcmul(forget * cell, admit, 2 * candidate - 1) * present  # 2 sigmoid - 1 is a tanh
            output = show * cell.tanh()
            outputs.append(output)
        return steps + torch.stack(outputs, dim=2), torch.cat([output, cell], dim=-1)


class Transformer(nn.Module):
    """One block over each step's history, which is reversed, padded at its end and then given sinusoidal positions.

    Only the newest step is a query, so the keys' and values' projections fold into the query's and the output's.
    The histories of successive steps overlap. They are never laid out: each is a band of one sequence.
    """

    positions: Tensor

    def __init__(self, sets: int, parts: Parts) -> None:
        super().__init__()
        width, self.heads = parts.embedding, parts.heads
        self.lead, self.memory_size = parts.history - 1, (parts.history - 1) * (width + 1)
        angles = torch.arange(parts.history)[:, None] / _LONGEST_PERIOD ** (torch.arange(0, width, 2) / width)
        self.register_buffer("positions", torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width], persistent=False)
        self.query = Dense(sets, width, self.heads * width, gain=width**-0.5)
        self.attended = Dense(sets, self.heads * width, width, gain=0.3)
        self.up, self.down = Dense(sets, width, width), Dense(sets, width, width, gain=0.3)
        self.pooled = Dense(sets, width, width, gain=0.3, bias=False)

    def forward(self, steps: Tensor, real: Tensor, memory: Tensor, wanted: int) -> tuple[Tensor, Tensor]:
        history, width = self.positions.shape
        remembered = memory.unflatten(-1, (history - 1, width + 1))[:, :, : wanted + self.lead - steps.shape[2]]
        tokens = torch.cat([steps.flip(2), remembered[..., :-1]], dim=2)
        real = torch.cat([real.flip(2), remembered[..., -1:]], dim=2)
        memory = torch.cat([tokens[:, :, : self.lead].detach(), real[:, :, : self.lead]], dim=-1).flatten(2)

        band = torch.arange(wanted, device=steps.device)[:, None] + torch.arange(history, device=steps.device)
        present = real[..., 0][:, :, band[:, None]]  # [agent, row, step, 1, age]
        newest = tokens[:, :, :wanted]
        queries = self.query(layer_norm(newest + self.positions[0], (width,))).view(*steps.shape[:2], -1, width)
        scores = (queries @ tokens.mT).unflatten(2, (wanted, self.heads))
        scores = scores.gather(-1, band[:, None].expand(*scores.shape[:-1], history))
        scores = scores + (queries @ self.positions.T).view_as(scores) + _HIDDEN * (1 - present)
        mean = present / present.sum(-1, keepdim=True).clamp_min(1)
        mixed = self._mix(torch.cat([scores.softmax(-1), mean], dim=3), band, tokens)
        attended, pooled = mixed.split([self.heads * width, width], dim=-1)

        newest = newest + self.attended(attended)
        newest = newest + self.down(self.up(layer_norm(newest, (width,))).relu_())
        return (newest + self.pooled(pooled)).flip(2), memory

    def _mix(self, shares: Tensor, band: Tensor, tokens: Tensor) -> Tensor:
        """Sum each history's steps, with their positions, in several ways: `shares` is [agent, row, step, way, age]."""
        spread = shares.new_zeros(*shares.shape[:-1], tokens.shape[2])
        spread = spread.scatter_(-1, band[:, None].expand_as(shares), shares)
        mixed = spread.flatten(2, 3) @ tokens + shares.flatten(2, 3) @ self.positions
        return mixed.view(*shares.shape[:3], -1)


ENCODERS: dict[str, type[Memoryless | LSTM | Transformer]] = {
    "mlp": Memoryless,
    "lstm": LSTM,
    "transformer": Transformer,
}
