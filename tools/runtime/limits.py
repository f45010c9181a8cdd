"""Counts over a rolling window. Each is taken under its window's lock, so none can race."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from sqlalchemy import BigInteger, Text, bindparam, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.columns import Moment
from store.database import Database, Transaction
from store.scopes import Scope, lock, of_user, shared
from store.tables import limit_counts
from tools.context import Public
from tools.results import PublicRefusal, Refusal

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)

_SUBJECT, _AMOUNT = bindparam("whose", type_=Text), bindparam("more", type_=BigInteger)
_COUNTED = select(func.coalesce(func.sum(limit_counts.c.amount), 0)).where(
    limit_counts.c.subject == _SUBJECT,
    limit_counts.c.lapses_at > bindparam("now"),
    limit_counts.c.lapses_at <= bindparam("horizon"),
)
_TAKE = insert(limit_counts).from_select(
    ["subject", "amount", "lapses_at"],
    select(_SUBJECT, _AMOUNT, bindparam("until", type_=Moment)).where(
        _COUNTED.scalar_subquery() <= bindparam("room", type_=BigInteger)
    ),
)
_COUNTS = select(limit_counts.c.subject, limit_counts.c.lapses_at, limit_counts.c.amount).where(
    limit_counts.c.subject.in_(bindparam("subjects", expanding=True)),
    limit_counts.c.lapses_at > bindparam("now"),
)
_ADD = insert(limit_counts).returning(limit_counts.c.subject)
"""With RETURNING, SQLAlchemy puts many rows in one statement."""


class _Count(NamedTuple):
    lapses_at: datetime
    amount: int


class LimitReached(Refusal):
    """The user is always told of one, whatever the model makes of it."""


class RateReached(LimitReached, PublicRefusal):
    """A limit on how fast someone asks, which gives away nothing that is stored about them."""


class _DoesNotFit(Exception):
    """Undoes a write. A rollback would also undo the rest of a transaction that is on loan."""


@dataclass(frozen=True)
class Window:
    """A limit: at most `cap` for one subject within any `span` of time."""

    name: str
    subject: str
    cap: int
    span: timedelta
    user: str | None = None
    """Who alone is counted in it. Without one it is shared, and has a lock of its own."""

    @classmethod
    def of_user(cls, name: str, user: str, cap: int, span: timedelta) -> Self:
        return cls(name, user, cap, span, user)

    @property
    def scope(self) -> Scope:
        return of_user(self.user) if self.user else shared(self.name, self.subject)

    def horizon(self, now: datetime) -> datetime:
        """A count that lapses after this was made before the clock was set back, and is ignored.

        The extra tenth is for counts made since `now` was read, by those who wrote first.
        """
        return now + self.span * 1.1


async def take(
    database: Database, tx: Transaction, window: Window, now: datetime, amount: int = 1
) -> datetime | None:
    """Counts so much more. If that does not fit it does not, and returns when it will."""
    await lock(tx, window.scope)
    if (await tx.execute(_TAKE, _taking(database, window, now, amount))).rowcount:
        return None
    return await full_until(database, tx, window, now, amount) or now + window.span


async def take_in_turn(
    database: Database, tx: Transaction, windows: Sequence[Window], now: datetime
) -> list[datetime | None]:
    """As `take` for each window in turn, but in two statements however many there are."""
    if len(windows) <= 1:
        return [await take(database, tx, window, now) for window in windows]
    await lock(tx, *(window.scope for window in windows))
    subjects = [database.pseudonym(window.name, window.subject) for window in windows]
    counts: dict[str, list[_Count]] = {subject: [] for subject in subjects}
    for row in await tx.execute(_COUNTS, {"subjects": [*counts], "now": now}):
        counts[row.subject].append(_Count(row.lapses_at, row.amount))
    lifts, taken = [], []
    for window, subject in zip(windows, subjects, strict=True):
        lifts.append(_lifts_at(window, counts[subject], now, 1))
        if lifts[-1] is None:
            counts[subject].append(count := _Count(now + window.span, 1))
            taken.append({"subject": subject, **count._asdict()})
    if taken:
        await tx.execute(_ADD, taken)
    return lifts


async def take_from_each(database: Database, windows: Sequence[Window], now: datetime) -> None:
    """Counts one in every window, or else in none and raises RateReached."""
    with suppress(_DoesNotFit):
        async with database.write(*(window.scope for window in windows)) as tx:
            rows = [_taking(database, window, now, 1) for window in windows]
            if (await tx.execute(_TAKE, rows)).rowcount != len(windows):
                raise _DoesNotFit
        return
    async with database.read() as connection:
        lifts = [(await full_until(database, connection, w, now) or now, w) for w in windows]
    lifts_at, window = max(lifts, key=lambda lift: lift[0])
    raise RateReached(window.name, cap=window.cap, lifts_at=lifts_at)


def _taking(database: Database, window: Window, now: datetime, amount: int) -> dict[str, object]:
    subject = database.pseudonym(window.name, window.subject)
    times = {"now": now, "until": now + window.span, "horizon": window.horizon(now)}
    return {"whose": subject, "more": amount, "room": window.cap - amount, **times}


async def full_until(
    database: Database, connection: AsyncConnection, window: Window, now: datetime, amount: int = 1
) -> datetime | None:
    """None if so much more would fit now. It counts nothing."""
    subject = database.pseudonym(window.name, window.subject)
    rows = await connection.execute(_COUNTS, {"subjects": [subject], "now": now})
    return _lifts_at(window, [_Count(row.lapses_at, row.amount) for row in rows], now, amount)


def _lifts_at(
    window: Window, counts: Sequence[_Count], now: datetime, amount: int
) -> datetime | None:
    room, horizon = window.cap - amount, window.horizon(now)
    for count in sorted(counts, reverse=True):
        if count.lapses_at <= horizon and (room := room - count.amount) < 0:
            return count.lapses_at
    return None


def email_allowance(context: Public, user: str) -> Window:
    return Window.of_user("limit_emails", user, context.settings.limits.emails_per_day, DAY)
