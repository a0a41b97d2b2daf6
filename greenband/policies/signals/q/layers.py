"""What the Q-networks are made of. Inside them tensors are [agent, row, time, ...]."""

import torch
from torch import Tensor, nn


class Dense(nn.Module):
    """A linear layer with weights for each agent, applied in one batched product, or with one set for all."""

    def __init__(self, sets: int, inputs: int, outputs: int, gain: float = 1.0, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(sets, inputs, outputs) * gain / max(inputs, 1) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(sets, 1, outputs)) if bias else None

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(len(self.weight), -1, inputs.shape[-1])
        outputs = torch.bmm(rows, self.weight) if self.bias is None else torch.baddbmm(self.bias, rows, self.weight)
        return outputs.view(*inputs.shape[:-1], -1)


def squash(counts: Tensor) -> Tensor:
    """Close to the identity near zero, and to a square root far from it."""
    return 2 * counts / (counts.abs().add_(1).sqrt_() + 1)


def unsquash(squashed: Tensor) -> Tensor:
    return squashed * (squashed.abs() / 4 + 1)
