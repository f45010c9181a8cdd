"""All of one user's data, found by each table's owner column."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, LargeBinary, Table, delete, select

from store.database import Database, Transaction
from store.tables import metadata


def _owned_tables() -> Iterator[tuple[Table, Column[str]]]:
    for table in metadata.sorted_tables:
        if table.info["holds"] == "personal":
            yield table, table.c[table.info["owner"]]


async def collect(database: Database, user: str) -> dict[str, list[dict[str, Any]]]:
    found = {}
    for table, owner in _owned_tables():
        # A file waiting to be sent may be an earlier export, and each would double the next.
        query = select(*(column for column in table.c if not isinstance(column.type, LargeBinary)))
        rows = await database.rows(query.where(owner == user).order_by(*table.primary_key))
        found[table.name] = [row._asdict() for row in rows]
    return found


async def erase(tx: Transaction, user: str) -> None:
    for table, owner in _owned_tables():
        await tx.execute(delete(table).where(owner == user))
