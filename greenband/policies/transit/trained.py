"""A trained policy, run without Ray."""

from pathlib import Path

import numpy as np
import torch

from greenband.errors import UserError
from greenband.policies.file import load_policy
from greenband.policies.transit.model import RoutePolicy

JOB = "transit"


class PolicyChooser:
    def __init__(self, model: RoutePolicy) -> None:
        self._model = model

    @torch.inference_mode()
    def survey(self, observation: dict[str, np.ndarray]) -> None:
        self._embeddings = self._model.embed({name: torch.from_numpy(rows) for name, rows in observation.items()})

    @torch.inference_mode()
    def log_odds(self, observation: dict[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
        seen = {
            name: torch.from_numpy(observation[name][rows]) for name in ("on_route", "route", "paths", "action_mask")
        }
        return self._model.decide(self._embeddings[rows], seen).numpy()


def load_chooser(path: Path) -> PolicyChooser:
    """From a policy file or the folder of a training run."""
    torch.set_num_threads(1)  # each core has a chain or a replica of its own
    policy = load_policy(path, JOB)
    try:
        with torch.device("meta"):  # so that a damaged description cannot claim memory
            shapes = {
                name: tuple(tensor.shape) for name, tensor in RoutePolicy(**policy.description).state_dict().items()
            }
        if shapes != {name: array.shape for name, array in policy.weights.items()}:
            raise ValueError
    except (TypeError, ValueError, ArithmeticError, RuntimeError):
        raise UserError(f"{path} is damaged: its weights do not fit its description") from None
    model = RoutePolicy(**policy.description)
    model.load_state_dict({name: torch.from_numpy(array) for name, array in policy.weights.items()})
    return PolicyChooser(model)
