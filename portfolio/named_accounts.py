"""The names of a user's accounts, including those that hold nothing yet."""

from collections.abc import Iterable

from sqlalchemy import delete, select, union
from sqlalchemy.ext.asyncio import AsyncConnection

from store.database import Transaction
from store.tables import accounts, ledger
from store.upsert import insert_missing


async def every_name(connection: AsyncConnection, user: str) -> list[str]:
    query = union(
        select(accounts.c.name).where(accounts.c.user_id == user),
        select(ledger.c.account).where(ledger.c.user_id == user),
    )
    return sorted(await connection.scalars(query))


async def add(tx: Transaction, user: str, names: Iterable[str]) -> None:
    await insert_missing(tx, accounts, [{"user_id": user, "name": name} for name in names])


async def remove(tx: Transaction, user: str, name: str) -> None:
    """Forgets only the name. An account with ledger rows still exists."""
    await tx.execute(delete(accounts).where(accounts.c.user_id == user, accounts.c.name == name))
