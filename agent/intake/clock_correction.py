"""Mends the stored times that lie too far ahead, once a clock that ran fast has been set back."""

from datetime import timedelta

import structlog
from sqlalchemy import and_, select, update

from store.tables import approvals, mailboxes, outbox
from tools.context import Services
from users.mailboxes import CODE_LIFE

log = structlog.get_logger()

_LEEWAY = timedelta(minutes=1)
_LONGEST_RETRY = timedelta(hours=1)
"""A platform that had asked for a longer wait will ask again."""
_LONGEST_QUIET_HOURS = timedelta(days=1)


async def correct_future_times(services: Services) -> None:
    """Resets each such time to what it would be if set now. Limits correct their own counts."""
    database, now = services.database, services.clock()
    card_ends = now + timedelta(seconds=services.settings.limits.card_seconds)
    code_ends = now + CODE_LIFE
    card, notice = approvals.c, outbox.c
    is_retry = notice.due_at > notice.queued_at
    corrections = (
        (
            approvals,
            and_(card.status == "pending", card.expires_at > card_ends + _LEEWAY),
            {"expires_at": card_ends},
        ),
        (
            mailboxes,
            mailboxes.c.code_expires_at > code_ends + _LEEWAY,
            {"code_expires_at": code_ends},
        ),
        (
            outbox,
            and_(notice.due_at > now + _LONGEST_QUIET_HOURS, notice.queued_at > now),
            {"due_at": now, "queued_at": now},
        ),
        (outbox, and_(notice.due_at > now + _LONGEST_RETRY, is_retry), {"due_at": now}),
    )
    for table, too_late, times in corrections:
        if await database.rows(select(1).select_from(table).where(too_late).limit(1)):
            log.warning("times in the future are brought back", table=table.name)
            async with database.write() as tx:
                await tx.execute(update(table).where(too_late).values(times))
