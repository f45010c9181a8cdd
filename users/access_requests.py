"""Strangers' requests to be let in, which wait for an admin's answer."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.events import Address, Value
from messaging.words import Language
from store.database import Database, Transaction
from store.tables import access_requests
from store.upsert import upsert

LIFE = timedelta(days=3)


class AccessRequest(Value):
    """One stranger's request. A stranger has at most one."""

    user_id: str
    id: str
    """Random, and shown only in the admins' buttons."""
    name: str
    """What they call themselves on their platform, which proves nothing."""
    address: Address
    language: Language
    expires_at: datetime


async def add(tx: Transaction, request: AccessRequest) -> None:
    await upsert(tx, access_requests, [request.model_dump()])


async def is_waiting(connection: AsyncConnection, user: str, now: datetime) -> bool:
    column = access_requests.c
    query = select(column.id).where(column.user_id == user, column.expires_at > now)
    return await connection.scalar(query) is not None


async def askers(database: Database, request_id: str) -> list[str]:
    """The one who made the request, or nobody if it is gone."""
    query = select(access_requests.c.user_id).where(access_requests.c.id == request_id)
    return [row.user_id for row in await database.rows(query)]


async def claim(tx: Transaction, request_id: str, now: datetime) -> AccessRequest | None:
    """Removes the request and returns it, to one caller only. None if it is answered or expired."""
    column = access_requests.c
    claimed = delete(access_requests).where(column.id == request_id, column.expires_at > now)
    row = (await tx.execute(claimed.returning(access_requests))).first()
    return AccessRequest(**row._asdict()) if row else None


async def forget(tx: Transaction, user: str) -> None:
    await tx.execute(delete(access_requests).where(access_requests.c.user_id == user))
