"""Events that were accepted and are not yet answered."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Executable, Row, bindparam, delete, func, insert, select, text, update

from messaging.events import Conversation, Event, Message
from messaging.queues.claims import SharedQueue
from store.cluster import NOW, LeaseLost
from store.database import Database, Transaction
from store.tables import inbox, leases, seen_events
from store.upsert import insert_in

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_PUT = insert(inbox).returning(inbox.c.id)
_FINISH = delete(inbox).where(inbox.c.id == bindparam("number"))
_OLDEST_TWO = select(inbox).where(inbox.c.lane == bindparam("lane")).order_by(inbox.c.id).limit(2)
_CLAIMED = _OLDEST_TWO.where(inbox.c.claimed_by == bindparam("member"))
_CLAIMED_AMONG = select(inbox).where(
    inbox.c.id.in_(bindparam("ids", expanding=True)), inbox.c.claimed_by == bindparam("member")
)
_LEASE = select(leases.c.member).where(
    leases.c.member == bindparam("member"), leases.c.ends_at > text(NOW)
)
_FINISH_CLAIMED = _FINISH.where(inbox.c.claimed_by == bindparam("member"), _LEASE.exists())

SHARED = SharedQueue("inbox", ("lane",), "{row}.lane IS NOT NULL", str, takes_turns=True)


class Withdrawn(Exception):
    """The row is gone, because its user deleted their data. The turn must store nothing."""


@dataclass(frozen=True)
class Waiting:
    """An event in the inbox, with the counts of its attempts and failures."""

    id: int
    event: Event
    attempts: int
    """How often it was begun again, after a failure or a crash."""
    failures: int
    received_at: datetime
    is_last: bool
    """In its lane, for now."""
    member: int | None = None
    """This process's id, if it shares the inbox and has claimed the row."""
    stop: str | None = None
    """Its part in a /stop, where several processes share the inbox."""


async def mark_seen(tx: Transaction, keys: Sequence[str], now: datetime) -> set[str]:
    """Returns those that had not been seen before."""
    if not keys:
        return set()
    rows = [{"key": key, "at": now} for key in keys]
    return set(await tx.scalars(_mark_seen(tx.dialect.name), rows))


@cache
def _mark_seen(dialect: str) -> Executable:
    return insert_in(dialect, seen_events).on_conflict_do_nothing().returning(seen_events.c.key)


async def put(tx: Transaction, event: Event, lane: str, now: datetime) -> Waiting:
    return (await put_all(tx, [(event, lane)], now))[0]


async def put_all(
    tx: Transaction, events: Sequence[tuple[Event, str]], now: datetime
) -> list[Waiting]:
    """Stores each event in its lane, in order."""
    if not events:
        return []
    rows = [
        {
            "user_id": event.conversation.user,
            "platform": event.conversation.address.platform,
            "lane": lane,
            "event": event.model_dump(mode="json"),
            "attempts": 0,
            "failures": 0,
            "received_at": now,
        }
        for event, lane in events
    ]
    numbers = sorted(await tx.scalars(_PUT, rows))  # given out in order, but returned in any
    return [
        Waiting(number, event, 0, 0, now, is_last=True)
        for number, (event, _) in zip(numbers, events, strict=True)
    ]


async def count(tx: Transaction) -> int:
    return await tx.scalar(select(func.count(inbox.c.lane))) or 0


async def lanes(database: Database, platforms: Collection[str]) -> list[str]:
    """The lanes that have events waiting, oldest first."""
    query = (
        select(inbox.c.lane)
        .where(inbox.c.lane.is_not(None), inbox.c.platform.in_(platforms))
        .group_by(inbox.c.lane)
        .order_by(func.min(inbox.c.id))
    )
    return [row.lane for row in await database.rows(query)]


async def oldest(database: Database, lane: str, member: int | None = None) -> Waiting | None:
    """With a `member`, of the rows that it has claimed."""
    rows = await database.rows(_CLAIMED if member else _OLDEST_TWO, lane=lane, member=member)
    return _waiting(rows[0], len(rows) == 1, member) if rows else None


async def claimed(database: Database, ids: Sequence[int], member: int) -> dict[str, Waiting]:
    """By lane. A member has claimed at most one row of each."""
    rows = await database.rows(_CLAIMED_AMONG, ids=ids, member=member)
    return {row.lane: _waiting(row, True, member) for row in rows}


def _waiting(row: Row[*tuple[Any, ...]], is_last: bool, member: int | None) -> Waiting:
    event, counts = _EVENT.validate_python(row.event), (row.attempts, row.failures)
    return Waiting(row.id, event, *counts, row.received_at, is_last, member, row.stop)


async def newest_id(database: Database) -> int:
    [(newest,)] = await database.rows(select(func.max(inbox.c.id)))
    return newest or 0


async def messages_from(
    tx: Transaction, conversation: Conversation, but: Callable[[Event], bool] = lambda _: False
) -> list[int]:
    """This user's unanswered messages in this chat, in whichever thread.

    A tap that is queued among messages counts as one.
    """
    theirs = select(inbox).where(inbox.c.user_id == conversation.user, inbox.c.lane.is_not(None))
    events = [(row, _EVENT.validate_python(row.event)) for row in await tx.execute(theirs)]
    return [
        row.id
        for row, event in events
        if (isinstance(event, Message) or row.lane == event.conversation.key)
        and event.conversation.address.chat == conversation.address.chat
        and not but(event)
    ]


async def in_lane(database: Database, lane: str) -> list[Event]:
    """Oldest first, beginning with the one that is being answered."""
    rows = await database.rows(select(inbox).where(inbox.c.lane == lane).order_by(inbox.c.id))
    return [_EVENT.validate_python(row.event) for row in rows]


async def unanswered(database: Database) -> dict[int, Event]:
    """By id. A row that cannot be read is left out, so that it fails in its own lane alone."""
    events = {}
    for row in await database.rows(select(inbox).where(inbox.c.lane.is_not(None))):
        with suppress(ValidationError):
            events[row.id] = _EVENT.validate_python(row.event)
    return events


async def count_attempt(tx: Transaction, waiting: Waiting) -> None:
    if not await _change(tx, waiting, attempts=inbox.c.attempts + 1):
        raise Withdrawn


async def count_failure(tx: Transaction, waiting: Waiting) -> None:
    await _change(tx, waiting, failures=inbox.c.failures + 1)


async def finish(tx: Transaction, waiting: Waiting) -> None:
    """Raises LeaseLost if the row was claimed, and the claim no longer holds.

    The row stays locked until `tx` ends, so nobody can claim it between this check and the commit.
    """
    statement = _FINISH_CLAIMED if waiting.member else _FINISH
    if not (await tx.execute(statement, {"number": waiting.id, "member": waiting.member})).rowcount:
        await _require_lease(tx, waiting)
        raise Withdrawn


async def set_aside(tx: Transaction, waiting: Waiting) -> None:
    """Takes the row out of its lane, but keeps it for the operator to look at."""
    if not await _change(tx, waiting, lane=None):
        raise Withdrawn


async def _change(tx: Transaction, waiting: Waiting, **values: object) -> bool:
    """False if the row is gone. Its lock comes first, so that the lease's check lasts."""
    changed = await tx.execute(update(inbox).where(inbox.c.id == waiting.id).values(values))
    await _require_lease(tx, waiting)
    return changed.rowcount == 1


async def _require_lease(tx: Transaction, waiting: Waiting) -> None:
    if waiting.member and not await tx.scalar(_LEASE, {"member": waiting.member}):
        raise LeaseLost("its lease ran out during a turn")
