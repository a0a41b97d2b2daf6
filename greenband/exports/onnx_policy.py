"""A neural signal policy as an ONNX model of one decision for all the lights of its network."""

import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from greenband.errors import UserError
from greenband.runs.product import Product
from greenband.serving.signals.service import SignalService


class _Flat(nn.Module):
    """ONNX takes tensors one by one: the observation's, `first`, then the memory's."""

    def __init__(self, module: nn.Module, observed: Sequence[str], remembered: Sequence[str]) -> None:
        super().__init__()
        self.module, self._observed, self._remembered = module, observed, remembered

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        count = len(self._observed)
        observation = dict(zip(self._observed, inputs[:count], strict=True))
        memory = dict(zip(self._remembered, inputs[count + 1 :], strict=True))
        scores, memory = self.module(observation, inputs[count], memory)
        return scores.argmax(dim=-1), scores, *(memory[name] for name in self._remembered)


def write_onnx(product: Product, file: Path) -> str:
    service = SignalService(product)
    session = service.session()
    policy: Any = session.controller
    if not isinstance(getattr(policy, "module", None), nn.Module):
        raise UserError(f"{product.file} is a rule or a table, not a neural policy; serve it, or use `greenband.load`")
    step, memory = session.env.reset(), policy.initial_memory()
    inputs = {name: torch.tensor(array) for name, array in [*step.observation.items(), ("first", step.first)]}
    inputs |= {f"memory_{name}": tensor.clone() for name, tensor in memory.items()}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            _Flat(policy.module, list(step.observation), list(memory)).eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=["requested_stage", "scores", *(f"next_memory_{name}" for name in memory)],
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.model.metadata_props["greenband"] = json.dumps(service.about())
    program.save(file, external_data=False)
    return f"It takes {', '.join(inputs)}, and only asks for stages: whatever runs it must keep the timing rules."
