"""A service's replicas, as a Ray Serve application of their own.

They have no route on Serve's HTTP proxy, whose address is the whole cluster's. Requests come from our gateway.
"""

import asyncio
import itertools
import logging
import secrets
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import ray
from ray import serve
from ray._private import ray_constants
from ray.exceptions import RayActorError
from ray.serve._private import replica as replica_module
from ray.serve._private.common import ReplicaState
from ray.serve.experimental.consistent_hash_router import ConsistentHashRouter

from greenband.errors import UserError
from greenband.platform.cluster import connected
from greenband.runs.product import Product
from greenband.serving.service import Service
from greenband.serving.settings import MAX_CLIENTS, ServerSettings

_PATIENCE_S = 120
_ATTEMPTS = 3
_QUIET = {"log_level": "WARNING", "enable_access_log": False}


class Replica:
    def __init__(self, service: Service) -> None:
        if not ray_constants.ENABLE_RAY_CLUSTER:  # Serve is about to open a port on all addresses, even so
            add_port = replica_module.add_port_to_grpc_server
            replica_module.add_port_to_grpc_server = lambda server, address: add_port(server, "127.0.0.1:0")
        service.warm_up()
        self._service = service

    async def answer(self, work: Any) -> Any:
        """A coroutine that never waits, so requests take their turns."""
        try:
            return self._service.answer(work)
        except UserError as refusal:
            return refusal


class StickyRouter(ConsistentHashRouter):
    """New clients go to the replicas in turn, and each stays where its memory is for as long as that replica lives.

    The hash ring would move clients whenever a replica joins, and keep them waiting on one that has died.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._homes, self._turns = dict[str, Any](), itertools.count()

    def _lookup_ranked_replicas(self, routing_key: str) -> list[Any]:
        if not self._replicas:
            return []
        if (home := self._homes.pop(routing_key, None)) not in self._replicas:
            home = list(self._replicas)[next(self._turns) % len(self._replicas)]
        self._homes[routing_key] = home
        if len(self._homes) > MAX_CLIENTS:
            del self._homes[next(iter(self._homes))]
        return [home]


class ServeReplicas:
    """See `Replicas`. Each policy gets a new application, so the old one answers until the new one is ready."""

    def __init__(self, count: int) -> None:
        self._deployment = serve.deployment(
            Replica,
            num_replicas=count,
            ray_actor_options={"num_cpus": 0},  # a cluster that training has filled must not stall the lights
            max_ongoing_requests=MAX_CLIENTS,
            request_router_config={"request_router_class": f"{__name__}.StickyRouter"},
            health_check_period_s=1,
            health_check_timeout_s=_PATIENCE_S,
            graceful_shutdown_wait_loop_s=0.1,
            logging_config=_QUIET,
        )
        self._names: set[str] = set()
        self._live: tuple[str, Any] = ("", None)
        self._calls, self._settled = Counter[str](), threading.Condition()

    async def call(self, work: Any, key: str) -> Any:
        with self._borrowed() as handle:
            async with asyncio.timeout(_PATIENCE_S):
                for _ in range(_ATTEMPTS):
                    with suppress(RayActorError):  # the work holds all that another replica needs
                        answer = await handle.options(method_name="answer", session_id=key).remote(work)
                        if isinstance(answer, UserError):
                            raise answer
                        return answer
        raise TimeoutError

    def running(self) -> int:
        application = serve.status().applications.get(self._live[0])
        deployments = application.deployments.values() if application else ()
        return sum(deployment.replica_states.get(ReplicaState.RUNNING, 0) for deployment in deployments)

    def replace(self, service: Service) -> None:
        self._names.add(name := f"greenband-{secrets.token_hex(4)}")
        try:
            handle = serve.run(self._deployment.bind(service), name=name, route_prefix=None)
        except RuntimeError as error:
            self._delete(name)
            raise UserError(f"the replicas did not start: {str(error).strip().splitlines()[-1]}") from None
        with self._settled:
            (old, _), self._live = self._live, (name, handle)
            self._settled.wait_for(lambda: not self._calls[old])
        if old:
            self._delete(old)

    def close(self) -> None:
        for name in list(self._names):
            self._delete(name)

    def _delete(self, name: str) -> None:
        serve.delete(name)
        self._names.discard(name)

    @contextmanager
    def _borrowed(self) -> Iterator[Any]:
        with self._settled:
            name, handle = self._live
            self._calls[name] += 1
        try:
            yield handle
        finally:
            with self._settled:
                self._calls[name] -= 1
                self._settled.notify()


@contextmanager
def deployed(
    service: Service, product: Product, settings: ServerSettings, address: str | None
) -> Iterator[ServeReplicas]:
    """On a Ray that others share, Serve starts as it would for them, and goes on afterwards."""
    private = address is None and not ray.is_initialized()
    logging.getLogger("ray.serve").setLevel(logging.ERROR)
    with connected(product.settings, product.job, address):
        if private:
            serve.start(proxy_location="Disabled", logging_config=_QUIET)
        replicas = ServeReplicas(settings.replicas)
        try:
            replicas.replace(service)
            yield replicas
        finally:
            if not private:  # or they end with Ray
                replicas.close()
