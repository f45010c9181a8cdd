"""Which chats get the digest, and the last trading day that each has had."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address
from store.database import Database, Transaction
from store.scopes import Scope, lock, shared
from store.tables import digests
from store.upsert import upsert


@dataclass(frozen=True)
class Subscription:
    """A chat that gets the daily digest, and the user who asked for it."""

    address: Address
    user: str
    """Who asked for it. It is in their language, and ends if they delete their data."""


def _of(address: Address) -> ColumnElement[bool]:
    return (digests.c.platform == address.platform) & (digests.c.chat == address.chat)


def _scope(address: Address) -> Scope:
    """Any admin of a group can take its subscription over from another."""
    return shared("digest", address.platform, address.chat)


async def subscribe(tx: Transaction, subscription: Subscription, after: date) -> None:
    await lock(tx, _scope(subscription.address))
    had = await tx.scalar(select(digests.c.sent_for).where(_of(subscription.address)))
    row = {"user_id": subscription.user, "sent_for": had or after}
    await upsert(tx, digests, [subscription.address.model_dump() | row])


async def unsubscribe(tx: Transaction, address: Address) -> None:
    await tx.execute(delete(digests).where(_of(address)))


async def is_subscribed(connection: AsyncConnection, address: Address) -> bool:
    return bool(await connection.scalar(select(exists().where(_of(address)))))


async def subscriber(connection: AsyncConnection, address: Address) -> str | None:
    user: str | None = await connection.scalar(select(digests.c.user_id).where(_of(address)))
    return user


def _is_owed(day: date) -> ColumnElement[bool]:
    """A later day was stored by a clock that has since been corrected. `!=` would use no index."""
    return (digests.c.sent_for < day) | (digests.c.sent_for > day)


async def owed(database: Database, day: date) -> list[Subscription]:
    rows = await database.rows(select(digests).where(_is_owed(day)))
    return [Subscription(Address(**row._asdict()), row.user_id) for row in rows]


async def claim(tx: Transaction, address: Address, day: date) -> bool:
    await lock(tx, _scope(address))
    claimed = update(digests).where(_of(address), _is_owed(day)).values(sent_for=day)
    return (await tx.execute(claimed)).rowcount == 1
