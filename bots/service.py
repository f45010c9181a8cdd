"""The long-running bot: every platform that is configured, until it is told to stop.

One process leads: it holds the run lock, polls the platforms and runs the schedule. On PostgreSQL
any number of workers share its turns, its deliveries and its web connections.
"""

import asyncio
import gc
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from itertools import count
from typing import Any, TypeAlias

import structlog
from aiohttp import web
from sqlalchemy.exc import DBAPIError

from agent.intake.clock_correction import correct_future_times
from agent.intake.worker import Worker
from agent.notifications.jobs import notification_jobs
from agent.notifications.notifier import Notifier
from agent.routing.taps.overdue_cards import close_overdue_cards
from agent.schedule import delete_expired_rows, every
from bots.assistant import Assistant
from bots.http_server import CLUSTER, DISPATCHER, SERVICES, serving
from bots.listening import listen
from bots.platforms import ServedPlatform, configured
from bots.wiring import import_the_sdk, mailer_for
from config.problems import OperatorError
from market.sync.following import FollowingExchange, answer_a_worker
from market.sync.leader import Leader, WorkerRequests
from messaging.cancellation import cancel_and_wait
from messaging.channel import Channel, Sender
from messaging.queues.dispatcher import Dispatcher
from messaging.queues.lanes import backoff
from messaging.queues.shared_pacer import forget_old_gaps
from store.backend import cause_of
from store.cluster import Cluster, LeaseLost
from store.run_lock import RunLock
from tools.context import Services

log = structlog.get_logger()

Job: TypeAlias = Coroutine[Any, Any, object]
Started: TypeAlias = Callable[[], Awaitable[None]]

_DELIVERY_DRAIN_SECONDS = 5
_REJOIN_SECONDS = 2


async def serve(
    assistant: Assistant,
    stop: asyncio.Event,
    *,
    platforms: Sequence[ServedPlatform] | None = None,
    started: Started | None = None,
) -> None:
    """`platforms` stands in for those that are configured. `started` runs once HTTP is served."""
    services = assistant.services
    settings, backend = services.settings, services.database.backend
    async with backend.run_lock(stand_by=True) as lock:
        role = _Role(lock, backend.cluster(settings.limits.lease_seconds))
        running = _run(assistant, role, stop, platforms or configured(settings), started)
        try:
            await _until_one_ends(running, lock.raise_when_lost())
        except LeaseLost as loss:  # the others end its hold on the run lock too
            raise OperatorError(f"Stopped, because it lost its lease: {loss}") from loss


async def serve_as_worker(assistant: Assistant, stop: asyncio.Event) -> None:
    """Its exchange must be a `FollowingExchange`. If it loses its lease, it starts afresh."""
    services = assistant.services
    settings, exchange = services.settings, services.exchange
    assert isinstance(exchange, FollowingExchange)
    for tries in count(1):
        cluster = services.database.backend.cluster(settings.limits.lease_seconds)
        if cluster is None:
            raise OperatorError(
                "`run --worker` needs PostgreSQL, and this database is SQLite. "
                "Set MITRA_DATABASE_URL to that of the running bot. The demo market has no workers."
            )
        if not (platforms := configured(settings)):
            raise OperatorError("A worker needs the running bot's settings, and has no platform.")
        exchange.leader = Leader(cluster)
        try:
            await _run(assistant, _Role(None, cluster), stop, platforms, None)
        except (LeaseLost, DBAPIError) as loss:
            log.warning("its work is dropped, and it will join again", reason=cause_of(loss))
        await _until_one_ends(asyncio.sleep(min(backoff(tries), _REJOIN_SECONDS)), stop.wait())
        if stop.is_set():
            return


class _Role:
    """What this process must hold to work: the run lock if it leads, and a lease in a cluster."""

    def __init__(self, lock: RunLock | None, cluster: Cluster | None) -> None:
        self.lock = lock
        self.cluster = cluster
        self.at_work = RunLock()
        """Until it is taken, the process answers as a standby."""
        self.worker_requests: WorkerRequests | None = None

    @property
    def may_finish(self) -> bool:
        """Whether it still holds them. If not, another process has taken over its work."""
        has_lock = self.lock is None or self.lock.held
        return has_lock and (self.cluster is None or self.cluster.holds_lease)

    async def join(self) -> None:
        if self.cluster:
            await self.cluster.join(leads=self.lock is not None)
        self.at_work.take()


async def _run(
    assistant: Assistant,
    role: _Role,
    stop: asyncio.Event,
    platforms: Sequence[ServedPlatform],
    started: Started | None,
) -> None:
    services, cluster = assistant.services, role.cluster
    settings, http = services.settings, web.Application()
    http[SERVICES] = services
    await asyncio.to_thread(assistant.preload)
    async with AsyncExitStack() as stack:
        stack.callback(gc.unfreeze)  # see `_finish_loading`
        if cluster and role.lock:
            answering = partial(answer_a_worker, services.exchange)
            role.worker_requests = WorkerRequests(cluster, answering)
            stack.push_async_callback(role.worker_requests.close)
        if cluster:
            http[CLUSTER] = cluster
            stack.push_async_callback(cluster.leave)
        channels = {p.name: p.open_channel(settings, http) for p in platforms}
        for channel in channels.values():
            stack.push_async_callback(channel.close)
        senders: dict[str, Sender] = dict(channels)
        if mailer := mailer_for(settings):
            senders[mailer.platform] = mailer
        dispatcher = Dispatcher(
            services.database, senders, services.clock, paced=settings.pace_sending, cluster=cluster
        )
        http[DISPATCHER] = dispatcher
        worker = Worker(assistant.router, channels, dispatcher, services, cluster)
        # On the way out, in reverse: stop listening, finish the turns, then deliver their answers.
        stack.push_async_callback(
            lambda: dispatcher.drain(_DELIVERY_DRAIN_SECONDS if role.may_finish else 0)
        )
        stack.push_async_callback(
            lambda: worker.drain(settings.limits.drain_seconds if role.may_finish else 0)
        )
        if role.lock is None or role.lock.held:
            await role.join()
        await stack.enter_async_context(serving(http, services, role.at_work))
        if started:
            await started()
        ends = [stop.wait(), cluster.raise_when_lost()] if cluster else [stop.wait()]
        await _until_one_ends(_work(assistant, role, channels, worker, dispatcher), *ends)
        log.info("stopping")


async def _work(
    assistant: Assistant,
    role: _Role,
    channels: Mapping[str, Channel],
    worker: Worker,
    dispatcher: Dispatcher,
) -> None:
    services, leads = assistant.services, role.lock is not None
    if role.lock and not role.at_work.held:
        await _stand_by(services, role.lock, role)
    await services.database.scrub()  # in case a crash came between a deletion and its scrub
    await worker.resume()
    dispatcher.open()
    if role.worker_requests:
        role.worker_requests.open()
    started = "started" if leads else "started as a worker"
    log.info(started, platforms=", ".join(channels), market=services.settings.market)
    jobs: list[Job] = [every(5, services.exchange.refresh), _finish_loading(services)]
    if leads:
        jobs += _leaders_jobs(assistant, dispatcher, role.cluster)
    await _until_one_ends(listen(channels.values(), worker.accept, leads=leads), beside=jobs)


def _leaders_jobs(
    assistant: Assistant, dispatcher: Dispatcher, cluster: Cluster | None
) -> Iterator[Job]:
    services = assistant.services
    yield every(10, partial(services.exchange.keep_up, most=2), first_after=10)
    if floorsheet := services.exchange.floorsheet:
        yield every(15, floorsheet.keep_up, first_after=30)
    yield every(1, partial(close_overdue_cards, services, assistant.taps, dispatcher))
    yield every(5, dispatcher.resume)
    yield every(30, partial(correct_future_times, services))
    yield every(600, partial(delete_expired_rows, services))
    notifier = Notifier(services, dispatcher.wake)
    yield from (every(seconds, job) for seconds, job in notification_jobs(notifier))
    if cluster:
        yield every(60, partial(forget_old_gaps, cluster))


async def _finish_loading(services: Services) -> None:
    """Hides what is loaded from the garbage collector, whose search of it would stop every turn."""
    gc.freeze()
    if services.settings.anthropic_api_key:
        await import_the_sdk()  # so that the first question does not wait for it
        gc.freeze()


async def _stand_by(services: Services, lock: RunLock, role: _Role) -> None:
    log.info("standing by, because another instance is running")
    await lock.until_taken()
    log.info("taking over")
    await role.join()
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
