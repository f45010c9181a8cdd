"""Each signed-in browser's push subscription, and how many notices it has yet to be told of."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, case, func, select, update

from store.columns import Moment
from store.database import Database, Transaction
from store.tables.web_sign_ins import sign_ins

_COLUMN = sign_ins.c
_NONE = {column.name: None for column in _COLUMN if column.name.startswith("push_")}
_MARK_DUE = (
    update(sign_ins)
    .where(_COLUMN.user_id == bindparam("user"), _COLUMN.push_endpoint.is_not(None))
    .values(
        push_waiting=_COLUMN.push_waiting + 1,
        push_due_at=func.coalesce(_COLUMN.push_due_at, bindparam("now", type_=Moment)),
    )
)
_DUE = (
    select(sign_ins)
    .where(_COLUMN.push_due_at <= bindparam("now"))
    .where(_COLUMN.id.not_in(bindparam("busy", expanding=True)))
    .order_by(_COLUMN.push_due_at)
    .limit(100)
)


@dataclass(frozen=True)
class Subscription:
    """Where a browser's pushes go, the keys that encrypt them, and what they may show."""

    endpoint: str = field(repr=False)
    public_key: bytes = field(repr=False)
    secret: bytes = field(repr=False)
    shows_details: bool


@dataclass(frozen=True)
class DuePush:
    """One push that is owed to a browser, for all the notices since its last."""

    sign_in_id: str
    user: str
    subscription: Subscription
    notices: int
    failures: int


async def subscribe(tx: Transaction, sign_in_id: str, subscription: Subscription) -> None:
    await tx.execute(
        update(sign_ins)
        .where(_COLUMN.id == sign_in_id)
        .values(
            push_endpoint=subscription.endpoint,
            push_public_key=subscription.public_key,
            push_auth=subscription.secret,
            push_shows_details=subscription.shows_details,
            push_waiting=func.coalesce(_COLUMN.push_waiting, 0),
            push_failures=0,
        )
    )


async def unsubscribe(tx: Transaction, sign_in_id: str) -> None:
    await tx.execute(update(sign_ins).where(_COLUMN.id == sign_in_id).values(_NONE))


async def shows_details(database: Database, sign_in_id: str) -> bool | None:
    """None if the browser is not subscribed."""
    rows = await database.rows(select(_COLUMN.push_shows_details).where(_COLUMN.id == sign_in_id))
    return rows[0].push_shows_details if rows else None


async def mark_due(tx: Transaction, user: str, now: datetime) -> None:
    """Call it in the transaction that stores a notice, so that a crash loses no push."""
    await tx.execute(_MARK_DUE, {"user": user, "now": now})


async def due(
    database: Database, now: datetime, busy_sign_ins: Collection[str], busy_origins: Collection[str]
) -> list[DuePush]:
    """Those that have waited longest, but none for a busy sign-in or push service."""
    query = _DUE
    for origin in busy_origins:
        query = query.where(~_COLUMN.push_endpoint.startswith(f"{origin}/", autoescape=True))
    return [
        DuePush(
            row.id,
            row.user_id,
            Subscription(
                row.push_endpoint, row.push_public_key, row.push_auth, row.push_shows_details
            ),
            row.push_waiting,
            row.push_failures,
        )
        for row in await database.rows(query, now=now, busy=list(busy_sign_ins))
    ]


async def settle(tx: Transaction, push: DuePush) -> None:
    """A notice that came while the push was being sent stays due."""
    more_came = _COLUMN.push_waiting > push.notices
    await tx.execute(
        update(sign_ins)
        .where(_is_for(push))
        .values(
            push_waiting=case((more_came, _COLUMN.push_waiting - push.notices), else_=0),
            push_due_at=case((more_came, _COLUMN.push_due_at)),
            push_failures=0,
        )
    )


async def postpone(tx: Transaction, push: DuePush, until: datetime, failures: int) -> None:
    later = update(sign_ins).where(_is_for(push)).values(push_due_at=until, push_failures=failures)
    await tx.execute(later)


async def drop(tx: Transaction, push: DuePush) -> None:
    await tx.execute(update(sign_ins).where(_is_for(push)).values(_NONE))


def _is_for(push: DuePush) -> ColumnElement[bool]:
    """Not once the browser has subscribed anew."""
    return (_COLUMN.id == push.sign_in_id) & (_COLUMN.push_endpoint == push.subscription.endpoint)
