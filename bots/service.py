"""The long-running bot: every platform that is configured, until it is told to stop."""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, TypeAlias

import structlog
from aiohttp import web

from agent.intake.clock_correction import correct_future_times
from agent.intake.worker import Worker
from agent.notifications.jobs import notification_jobs
from agent.notifications.notifier import Notifier
from agent.routing.overdue_cards import close_overdue_cards
from agent.schedule import every, forget_the_old
from bots.assistant import Assistant
from bots.http_server import DISPATCHER, SERVICES, serving
from bots.listening import listen
from bots.platforms import ServedPlatform, configured
from bots.wiring import import_the_sdk, mailer_for
from messaging.cancellation import cancel_and_wait
from messaging.channel import Channel, Sender
from messaging.queues.dispatcher import Dispatcher
from store.run_lock import RunLock
from tools.context import Services

log = structlog.get_logger()

Job: TypeAlias = Coroutine[Any, Any, object]
Started: TypeAlias = Callable[[], Awaitable[None]]

_DELIVERY_DRAIN_SECONDS = 5


async def serve(
    assistant: Assistant,
    stop: asyncio.Event,
    *,
    platforms: Sequence[ServedPlatform] | None = None,
    started: Started | None = None,
) -> None:
    """`platforms` stands in for those that are configured. `started` runs once HTTP is served."""
    services = assistant.services
    async with services.database.backend.run_lock(stand_by=True) as lock:
        running = _run(assistant, lock, stop, platforms or configured(services.settings), started)
        await _until_one_ends(running, lock.raise_when_lost())


async def _run(
    assistant: Assistant,
    lock: RunLock,
    stop: asyncio.Event,
    platforms: Sequence[ServedPlatform],
    started: Started | None,
) -> None:
    services = assistant.services
    settings, http = services.settings, web.Application()
    http[SERVICES] = services
    await asyncio.to_thread(assistant.preload)
    async with AsyncExitStack() as stack:
        stack.callback(gc.unfreeze)  # see `_finish_loading`
        channels = {p.name: p.open_channel(settings, http) for p in platforms}
        for channel in channels.values():
            stack.push_async_callback(channel.close)
        senders: dict[str, Sender] = dict(channels)
        if mailer := mailer_for(settings):
            senders[mailer.platform] = mailer
        dispatcher = Dispatcher(
            services.database, senders, services.clock, paced=settings.pace_sending
        )
        http[DISPATCHER] = dispatcher
        worker = Worker(assistant.router, channels, dispatcher, services)
        # On the way out, in reverse: stop listening, finish the turns, then deliver their answers.
        # Without the lock, that work is another instance's.
        stack.push_async_callback(
            lambda: dispatcher.drain(_DELIVERY_DRAIN_SECONDS if lock.held else 0)
        )
        stack.push_async_callback(
            lambda: worker.drain(settings.limits.drain_seconds if lock.held else 0)
        )
        await stack.enter_async_context(serving(http, services, lock))
        if started:
            await started()
        await _until_one_ends(_work(assistant, lock, channels, worker, dispatcher), stop.wait())
        log.info("stopping")


async def _work(
    assistant: Assistant,
    lock: RunLock,
    channels: Mapping[str, Channel],
    worker: Worker,
    dispatcher: Dispatcher,
) -> None:
    services = assistant.services
    if not lock.held:
        await _stand_by(services, lock)
    await services.database.scrub()  # in case a crash came between a deletion and its scrub
    await worker.resume()
    log.info("started", platforms=", ".join(channels), market=services.settings.market)
    await _until_one_ends(
        listen(channels.values(), worker.accept), beside=list(_jobs(assistant, dispatcher))
    )


def _jobs(assistant: Assistant, dispatcher: Dispatcher) -> Iterator[Job]:
    """Only the active instance does these."""
    services = assistant.services
    yield every(5, services.exchange.refresh)
    yield every(10, partial(services.exchange.keep_up, most=2), first_after=10)
    if floorsheet := services.exchange.floorsheet:
        yield every(15, floorsheet.keep_up, first_after=30)
    yield every(1, partial(close_overdue_cards, services, assistant.taps, dispatcher))
    yield every(5, dispatcher.resume)
    yield every(30, partial(correct_future_times, services))
    yield every(600, partial(forget_the_old, services))
    notifier = Notifier(services, dispatcher.wake)
    yield from (every(seconds, job) for seconds, job in notification_jobs(notifier))
    yield _finish_loading(services)


async def _finish_loading(services: Services) -> None:
    """Hides what is loaded from the garbage collector, whose search of it would stop every turn."""
    gc.freeze()
    if services.settings.anthropic_api_key:
        await import_the_sdk()  # so that the first question does not wait for it
        gc.freeze()


async def _stand_by(services: Services, lock: RunLock) -> None:
    log.info("standing by, because another instance is running")
    await lock.until_taken()
    log.info("taking over")
    await services.database.prepare()  # being a write, it also waits for the other's last one
    await services.exchange.load()


async def _until_one_ends(*jobs: Job, beside: Sequence[Job] = ()) -> None:
    """Then it cancels the rest, and raises what that one raised. Those `beside` may end freely."""
    tasks = [asyncio.create_task(job) for job in (*jobs, *beside)]
    try:
        ended, _ = await asyncio.wait(tasks[: len(jobs)], return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel_and_wait(tasks)
    for task in ended:
        task.result()
