"""A trained policy as a controller."""

import numpy as np
import torch
from numpy.typing import NDArray

from greenband.envs.eco.env import Driver, limited
from greenband.envs.eco.records import named
from greenband.errors import UserError
from greenband.policies.eco.model import Residual
from greenband.policies.file import PolicyFile


class ResidualDriver:
    """The nominal acceleration, within the safety limit, plus the learned residual."""

    def __init__(self, policy: PolicyFile, nominal: Driver) -> None:
        try:
            self._model = Residual(len(policy.weights["first.bias"]))
            self._model.load_state_dict({name: torch.tensor(array) for name, array in policy.weights.items()})
        except (KeyError, RuntimeError, TypeError) as error:
            raise UserError("the policy's weights do not fit the eco-driving model") from error
        self._nominal = nominal
        torch.set_num_threads(1)  # the cores are SUMO's

    @torch.inference_mode()
    def act(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        nominal = limited(self._nominal.act(states), named(states))
        residual, _ = self._model({"vehicle": torch.from_numpy(states), "nominal": torch.from_numpy(nominal)[:, None]})
        return nominal + residual.numpy()[:, 0]
