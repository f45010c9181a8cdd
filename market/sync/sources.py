"""When each source of data was last tried, how that went, and how new its data is."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta

import structlog
from sqlalchemy import select

from store.database import Database, Transaction
from store.scopes import MARKET
from store.tables import sources
from store.upsert import upsert

log = structlog.get_logger()

AFTER_A_FAILURE = timedelta(minutes=1)


@dataclass(frozen=True)
class Health:
    """The outcome of the latest attempts to fetch one source."""

    tried_at: datetime | None = None
    succeeded_at: datetime | None = None
    as_of: date | None = None
    """The date that the data itself gives. A source can answer every day with the same old file."""
    error: str | None = None

    def is_due(self, now: datetime, life: timedelta, retry: timedelta = AFTER_A_FAILURE) -> bool:
        if self.tried_at is None:
            return True
        return not timedelta(0) <= now - self.tried_at < (retry if self.error else life)


async def read(database: Database, names: Collection[str] | None = None) -> dict[str, Health]:
    query = select(sources.c.name, *(sources.c[field.name] for field in fields(Health)))
    query = query if names is None else query.where(sources.c.name.in_(names))
    return {name: Health(*health) for name, *health in await database.rows(query)}


async def health_of(database: Database, name: str) -> Health:
    return (await read(database, [name])).get(name, Health())


async def record(database: Database, name: str, now: datetime, error: Exception | None) -> None:
    if error is not None:
        log.warning("a market source failed", source=name, reason=str(error))
    outcome = {"error": str(error)} if error else {"error": None, "succeeded_at": now}
    async with database.write(MARKET) as tx:
        await upsert(tx, sources, [{"name": name, "tried_at": now} | outcome])


async def is_as_of(tx: Transaction, name: str, day: date | None) -> None:
    known = await tx.scalar(select(sources.c.as_of).where(sources.c.name == name))
    if day and (known is None or known < day):
        await upsert(tx, sources, [{"name": name, "as_of": day}])
