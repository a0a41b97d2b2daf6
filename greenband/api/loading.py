"""Using a policy in your own process."""

import os
from pathlib import Path
from typing import Any

from greenband.api.delivery import Delivery, open_product
from greenband.errors import UserError
from greenband.plugins import load_reference
from greenband.runs.product import Product
from greenband.serving.service import Service


def load(policy: str | os.PathLike[str], /, **settings: Any) -> Service:
    """Open a run folder or a policy file, without Ray. The result's `step` takes the fields of a request to `serve`.

    A signal policy runs on the network of its run, or on `scenario`, under `timing=safe` unless you say otherwise.
    """
    return open_service(*open_product(Path(policy), settings))


def open_service(product: Product, delivery: Delivery) -> Service:
    if not delivery.service:
        formats = " or ".join(delivery.exports)
        raise UserError(f"{delivery.noun} takes no readings, so it cannot be served; `export` it to {formats}")
    return load_reference(delivery.service)(product)
