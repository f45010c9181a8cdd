"""When each source of data was last tried, and how that went."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from store.database import Database, Transaction
from store.tables import sources
from store.upsert import upsert


@dataclass(frozen=True)
class Health:
    tried_at: datetime
    succeeded_at: datetime | None
    error: str | None


async def read(database: Database) -> dict[str, Health]:
    rows = await database.rows(select(sources))
    return {row.name: Health(row.tried_at, row.succeeded_at, row.error) for row in rows}


async def succeeded(tx: Transaction, name: str, now: datetime) -> None:
    await upsert(tx, sources, [{"name": name, "tried_at": now, "succeeded_at": now, "error": None}])


async def failed(tx: Transaction, name: str, now: datetime, error: str) -> None:
    await upsert(tx, sources, [{"name": name, "tried_at": now, "error": error}])
