"""The one HTTP server: the platforms' routes, health checks and metrics."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

import structlog
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from prometheus_client import REGISTRY, Metric
from prometheus_client.exposition import choose_encoder
from sqlalchemy import select
from sqlalchemy.exc import OperationalError, SQLAlchemyError

from bots import gauges
from config.problems import OperatorError
from messaging.queues.dispatcher import Dispatcher
from store.backend import cause_of
from store.cluster import Cluster, LeaseLost
from store.run_lock import LockLost, RunLock
from store.tables import installation
from tools.context import Services

log = structlog.get_logger()

SERVICES = web.AppKey("services", Services)
"""Set before any channel is opened, for a platform whose routes read the store."""
DISPATCHER = web.AppKey("dispatcher", Dispatcher)
"""For a route that queues a message, and must wake its sender."""
CLUSTER = web.AppKey("cluster", Cluster)
"""Set if other processes may serve the same routes."""

_DATABASE_SECONDS = 5

Read = TypeVar("Read")


@asynccontextmanager
async def serving(http: web.Application, services: Services, lock: RunLock) -> AsyncIterator[None]:
    """The platforms must have added their routes already."""
    monitor, settings = _Monitor(services, lock), services.settings
    own = {"/healthz": monitor.health, "/readyz": monitor.readiness, "/metrics": monitor.metrics}

    @web.middleware
    async def refuse_if_unable(request: web.Request, handler: Handler) -> web.StreamResponse:
        """After a 503, the platform or the page sends its request again."""
        if not lock.held and request.path not in own:
            raise web.HTTPServiceUnavailable
        try:
            return await handler(request)
        except (OperationalError, LeaseLost, LockLost) as error:
            log.warning("the database failed a request", reason=cause_of(error))
            if request.writer.output_size and request.transport:  # too late for a status
                request.transport.abort()
            raise web.HTTPServiceUnavailable from error

    http.middlewares.append(refuse_if_unable)
    http.add_routes(web.get(path, handler) for path, handler in own.items())
    runner = web.AppRunner(http, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.http_host, settings.http_port).start()
        except (OSError, UnicodeError) as error:
            raise OperatorError(
                f"Cannot listen on MITRA_HTTP_HOST and MITRA_HTTP_PORT: {error}"
            ) from error
        yield
    finally:
        await runner.cleanup()


@dataclass(frozen=True)
class _Monitor:
    services: Services
    lock: RunLock

    async def health(self, _: web.Request) -> web.Response:
        """A standby is healthy, or its supervisor would keep restarting it."""
        return await self._status(good=("active", "standby"))

    async def readiness(self, _: web.Request) -> web.Response:
        return await self._status(good=("active",))

    async def _status(self, good: tuple[str, ...]) -> web.Response:
        status = "active" if self.lock.held else "standby"
        if await _unless_down(self.services.database.rows(select(installation))) is None:
            status = "database_unreachable"
        return web.json_response({"status": status}, status=200 if status in good else 503)

    async def metrics(self, request: web.Request) -> web.Response:
        now = self.services.clock()
        stored = await _unless_down(gauges.of_the_store(self.services.database, now))
        found = [
            gauges.gauge("active", "1 if this instance is at work, 0 on standby.", self.lock.held),
            gauges.gauge("database_up", "1 if the database answered.", stored is not None),
            *(stored or ()),
        ]
        if self.lock.held:  # a standby's board is not kept up
            found += gauges.of_the_market(self.services.exchange.last_known, now)
        encode, content_type = choose_encoder(request.headers.get(hdrs.ACCEPT, ""))
        body = await asyncio.to_thread(encode, _Scrape(found))
        return web.Response(body=body, headers={hdrs.CONTENT_TYPE: content_type})


@dataclass(frozen=True)
class _Scrape:
    """The process's metrics, and this service's, which are registered nowhere and cannot clash."""

    gauges: list[Metric]

    def collect(self) -> list[Metric]:
        return [*REGISTRY.collect(), *self.gauges]


async def _unless_down(reading: Awaitable[Read]) -> Read | None:
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            return await reading
    except (SQLAlchemyError, TimeoutError) as error:
        log.warning("the database does not answer", reason=cause_of(error))
        return None
