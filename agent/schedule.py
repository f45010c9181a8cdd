"""The scheduled jobs that close overdue cards and delete old rows, and the timer for all jobs."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import NoReturn

import structlog

from agent.routing.router import Router
from agent.turns import keep_log, new_turn
from messaging.events import TERMINAL
from messaging.queues import outbox
from messaging.queues.dispatcher import Dispatcher
from messaging.replies import Outgoing
from store.faults import log_failure
from store.retention import delete_expired
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role, Services
from tools.runtime import approvals
from tools.runtime.approvals import Approval

log = structlog.get_logger()


async def every(
    seconds: float, job: Callable[[], Awaitable[object]], first_after: float = 0
) -> NoReturn:
    await asyncio.sleep(first_after)
    while True:
        try:
            await job()
        except Exception as error:
            log_failure("a scheduled job failed", error)
        await asyncio.sleep(seconds)


async def expire_cards(router: Router, dispatcher: Dispatcher) -> None:
    services = router.services
    for approval in await approvals.overdue(services.database, services.clock()):
        dispatcher.wake(await _close(router, approval))


async def close_lost_terminal_calls(router: Router) -> None:
    """Closes the MCP calls that a terminal began and never finished, as no bot may be running."""
    services = router.services
    for approval in await approvals.overdue(services.database, services.clock()):
        if approval.status == "begun" and approval.address.platform == TERMINAL:
            await _close(router, approval)


async def _close(router: Router, approval: Approval) -> list[Outgoing]:
    async with UnitOfWork.on(router.services.database) as work:
        turn = new_turn(router.services.settings, approval.conversation, work, approval.language)
        caller = Caller(turn, Role.MEMBER)
        closed = await router.taps.expire(caller, approval)
        keep_log(caller)
        if approval.address.platform != TERMINAL:
            await outbox.put(await work.begin(), turn.replies, router.services.clock())
        elif closed and approval.status == "begun":  # its card is gone with its terminal
            log.error(turn.words("errors.outcome_unknown"), tool=approval.tool, user=turn.user)
    return turn.replies


async def forget_the_old(services: Services) -> None:
    """Deletes the rows that have expired, in every table that declares an expiry."""
    retention = timedelta(days=services.settings.retention_days)
    await delete_expired(services.database, services.clock(), retention)
