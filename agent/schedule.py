"""What the running bot does by the clock, with nobody asking."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import NoReturn

import structlog

from agent.routing.router import Router
from config.clock import nepal_day
from messaging.events import TERMINAL
from messaging.queues import outbox
from messaging.queues.dispatcher import Dispatcher
from messaging.replies import Outgoing
from store import tables
from store.batches import delete_in_batches
from store.faults import log_failure
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role, Services
from tools.runtime import approvals
from tools.runtime.approvals import Approval

log = structlog.get_logger()

_DUPLICATES_POSSIBLE_FOR = timedelta(days=3)
"""Telegram keeps an update for a day, and Slack retries for less."""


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
    """A terminal's tap has no inbox row to run again, and there may be no bot to sweep for it."""
    services = router.services
    for approval in await approvals.overdue(services.database, services.clock()):
        if approval.status == "begun" and approval.address.platform == TERMINAL:
            await _close(router, approval)


async def _close(router: Router, approval: Approval) -> list[Outgoing]:
    async with UnitOfWork.on(router.services.database) as work:
        turn = router.new_turn(approval.conversation, work, approval.language)
        caller = Caller(turn, Role.MEMBER)
        closed = await router.taps.expire(caller, approval)
        router.keep_log(caller)
        if approval.address.platform != TERMINAL:
            await outbox.put(await work.begin(), turn.replies, router.services.clock())
        elif closed and approval.status == "begun":  # its card is gone with its terminal
            log.error(turn.words("errors.outcome_unknown"), tool=approval.tool, user=turn.user)
    return turn.replies


async def forget_the_old(services: Services) -> None:
    now = services.clock()
    cutoff = now - timedelta(days=services.settings.retention_days)
    aged = (tables.tool_calls, tables.conversations, tables.notes, tables.tagged_messages)
    inbox = tables.inbox.c
    for table, old in (
        *((table, table.c.at < cutoff) for table in aged),
        (tables.choices, tables.choices.c.at < now - timedelta(days=1)),
        (tables.approvals, tables.approvals.c.expires_at < cutoff),
        (tables.inbox, inbox.lane.is_(None) & (inbox.received_at < cutoff)),
        (tables.outbox, tables.outbox.c.due_at < cutoff),  # never collected
        (tables.spend, tables.spend.c.day < nepal_day(cutoff)),
        (tables.limit_counts, tables.limit_counts.c.lapses_at <= now),
        (tables.seen_events, tables.seen_events.c.at < now - _DUPLICATES_POSSIBLE_FOR),
    ):
        await delete_in_batches(services.database, table, old)
