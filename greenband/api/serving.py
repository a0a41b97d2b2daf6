"""The verb `serve`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from greenband.api.checks import knock
from greenband.api.delivery import open_product
from greenband.api.loading import open_service
from greenband.serving import DEFAULT_HOST, DEFAULT_PORT
from greenband.serving.gateway import Gateway
from greenband.serving.listening import Server, bind, listening
from greenband.serving.service import parse
from greenband.serving.settings import TOKEN_VARIABLE, ServerSettings

_OWN: tuple[str, ...] = ("replicas", "clients")


@contextmanager
def serve(
    run: str | os.PathLike[str],
    /,
    *,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    address: str | None = None,
    token: str | None = None,
    **settings: Any,
) -> Iterator[Server]:
    """Serve a run folder or a policy file over HTTP, for the length of a `with` block.

    The settings are `replicas`, `clients` and those of `load`. Port 0 is any free one. A host other than loopback needs
    a token, by default that in GREENBAND_TOKEN. Ray is started and stopped here, as in `train`.
    """
    own = {key: settings.pop(key) for key in _OWN if key in settings}
    token = token or os.environ.get(TOKEN_VARIABLE) or None
    options = parse(ServerSettings, {"host": host, "port": port, "token": token, **own})
    product, delivery = open_product(Path(run), settings, others=_OWN)
    knock(address)
    with closing(bind(options)) as socket:
        service = open_service(product, delivery)
        from greenband.platform.serve import deployed  # every check above comes before Ray's slow import

        with (
            deployed(service, product, options, address) as replicas,
            listening(Gateway(service, replicas, options), socket) as server,
        ):
            yield server
