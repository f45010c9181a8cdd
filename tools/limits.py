"""Counts over a rolling window. Each count is one conditional statement, so none can race."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, insert, literal, select

from store.columns import Moment
from store.database import Database, Transaction
from store.tables import limit_counts
from tools.results import PublicRefusal, Refusal

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)


class LimitReached(Refusal):
    """The user is always told of one, whatever the model makes of it."""


class RateReached(LimitReached, PublicRefusal):
    """A limit on how fast someone asks, which gives away nothing that is stored about them."""


@dataclass(frozen=True)
class Window:
    name: str
    subject: str
    cap: int
    span: timedelta


async def take(
    database: Database, tx: Transaction, window: Window, now: datetime
) -> datetime | None:
    """Counts one more. If the window is full it does not, and returns when there will be room."""
    subject = database.pseudonym(window.name, window.subject)
    counting = (limit_counts.c.subject == subject) & (limit_counts.c.lapses_at > now)
    row = select(literal(subject), literal(now + window.span, Moment)).where(
        select(func.count()).where(counting).scalar_subquery() < window.cap
    )
    if (await tx.execute(insert(limit_counts).from_select(["subject", "lapses_at"], row))).rowcount:
        return None
    lapses = (
        select(limit_counts.c.lapses_at).where(counting).order_by(limit_counts.c.lapses_at.desc())
    )
    lifts_at: datetime | None = await tx.scalar(lapses.offset(max(0, window.cap - 1)).limit(1))
    return lifts_at or now + window.span
