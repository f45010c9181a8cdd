"""The long-running bot: every platform that has a token, until it is told to stop."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import structlog
from aiohttp import web
from filelock import FileLock, Timeout

from agent.router import Router
from agent.schedule import every, expire_cards, forget_the_old
from agent.worker import Worker
from bots.wiring import import_the_sdk
from config.problems import OperatorError
from config.settings import Settings
from messaging.channel import Accept, Channel
from messaging.courier import Courier

log = structlog.get_logger()

_DELIVERY_DRAIN_SECONDS = 5


async def serve(router: Router, stop: asyncio.Event) -> None:
    services = router.services
    settings, http = services.settings, web.Application()
    async with AsyncExitStack() as stack:
        stack.enter_context(_only_instance(services.database.path))
        channels = {channel.platform: channel for channel in _channels(settings, http)}
        for channel in channels.values():
            stack.push_async_callback(channel.close)
        courier = Courier(services.database, channels, services.clock, paced=settings.pace_sending)
        worker = Worker(router, channels, courier)
        # On the way out, in reverse: stop listening, finish the turns, then deliver their answers.
        stack.push_async_callback(courier.drain, _DELIVERY_DRAIN_SECONDS)
        stack.push_async_callback(worker.drain, settings.limits.drain_seconds)
        await services.database.scrub()  # in case a crash came between a deletion and its scrub
        await worker.resume()

        listening = asyncio.create_task(_listen(list(channels.values()), worker.accept))
        stopping = asyncio.create_task(stop.wait())
        jobs: list[Coroutine[Any, Any, None]] = [
            every(5, services.exchange.refresh),
            every(10, partial(services.exchange.keep_up, most=2), first_after=10),
            every(1, partial(expire_cards, router, courier)),
            every(5, courier.resume),
            every(600, partial(forget_the_old, services)),
        ]
        if settings.anthropic_api_key:
            jobs.append(import_the_sdk())  # so that the first question does not wait for it
        stack.push_async_callback(_cancel, [listening, stopping, *map(asyncio.create_task, jobs)])
        if http.router.routes():
            stack.push_async_callback((await _start_http(http, settings)).cleanup)

        log.info("started", platforms=", ".join(channels), market=settings.market)
        await asyncio.wait([listening, stopping], return_when=asyncio.FIRST_COMPLETED)
        if listening.done():
            listening.result()
        log.info("stopping")


def _channels(settings: Settings, http: web.Application) -> Iterator[Channel]:
    if settings.telegram_bot_token:
        from bots.telegram.channel import TelegramChannel

        yield TelegramChannel(settings.telegram_bot_token.get_secret_value(), settings, http)
    if settings.slack_bot_token:
        from bots.slack.channel import SlackChannel

        yield SlackChannel(settings.slack_bot_token.get_secret_value(), settings, http)


async def _listen(channels: list[Channel], accept: Accept) -> None:
    """One platform refusing its token does not stop the other."""
    refusals = []

    async def listen(channel: Channel) -> None:
        try:
            await channel.listen(accept)
        except OperatorError as error:
            refusals.append(str(error))
            if len(refusals) < len(channels):
                log.error("a platform has stopped", reason=str(error))

    await asyncio.gather(*map(listen, channels))
    raise OperatorError(" ".join(refusals))


async def _start_http(http: web.Application, settings: Settings) -> web.AppRunner:
    runner = web.AppRunner(http, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.http_host, settings.http_port).start()
    except OSError as error:
        await runner.cleanup()
        raise OperatorError(f"Cannot listen on MITRA_HTTP_PORT: {error}") from error
    return runner


@contextmanager
def _only_instance(database: Path) -> Iterator[None]:
    """Two would each deliver the whole outbox. The system frees the lock if the process dies."""
    lock = FileLock(f"{database}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise OperatorError(f"Another `nepse-mitra run` is already using {database}.") from error
    try:
        yield
    finally:
        lock.release()


async def _cancel(tasks: list[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
