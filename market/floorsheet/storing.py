"""Stores a day's sums whole or not at all, and deletes the days that are no longer wanted."""

from collections.abc import Iterable
from datetime import date, timedelta

from sqlalchemy import delete, func, insert, select

from market.floorsheet.sums import DaySums
from market.floorsheet.values import Broker
from market.values import Source
from store.database import Database, Transaction
from store.many_rows.bulk import insert_rows
from store.scopes import MARKET
from store.tables import securities
from store.tables.floorsheet import (
    brokers,
    floorsheet_brokers,
    floorsheet_days,
    floorsheet_largest,
    floorsheet_securities,
    floorsheet_sums,
)
from store.upsert import upsert

_SUMS = (floorsheet_securities, floorsheet_brokers, floorsheet_sums, floorsheet_largest)


class FullerCopyStored(Exception):
    """The store already has more of that day's trades, so it keeps what it has."""


async def save_day(database: Database, sums: DaySums, source: Source) -> bool:
    """Replaces any earlier copy of the day. False if that was the same."""
    days = floorsheet_days.c
    stored = select(days.digest, days.trades - days.unidentified).where(days.day == sums.day)
    async with database.write(MARKET) as tx:
        digest, identified = (await tx.execute(stored)).first() or (None, 0)
        if digest == sums.digest:
            return False
        if identified > sums.trades - sums.unidentified:
            raise FullerCopyStored
        await _delete_day(tx, sums.day)
        counts = {"trades": sums.trades, "unidentified": sums.unidentified}
        await tx.execute(
            insert(floorsheet_days).values(
                day=sums.day, source=source, digest=sums.digest, **counts
            )
        )
        lists = (sums.by_security, sums.by_broker, sums.by_security_and_broker, sums.largest)
        for table, rows in zip(_SUMS, lists, strict=True):
            await insert_rows(tx, table, table.c.keys(), rows)
    return True


async def latest_day(database: Database, until: date = date.max) -> date | None:
    day = floorsheet_days.c.day
    [(latest,)] = await database.rows(select(func.max(day)).where(day <= until))
    return latest if isinstance(latest, date) else None


async def first_day(database: Database) -> date | None:
    [(first,)] = await database.rows(select(func.min(floorsheet_days.c.day)))
    return first if isinstance(first, date) else None


async def days_between(database: Database, first: date, last: date) -> set[date]:
    query = select(floorsheet_days.c.day).where(floorsheet_days.c.day.between(first, last))
    return {day for (day,) in await database.rows(query)}


async def delete_old_days(database: Database, kept_days: int) -> None:
    """Counts back from the newest day stored. Each day has a short transaction of its own."""
    if newest := await latest_day(database):
        for day in sorted(await days_between(database, date.min, newest - timedelta(kept_days))):
            async with database.write(MARKET) as tx:
                await _delete_day(tx, day)


async def _delete_day(tx: Transaction, day: date) -> None:
    for table in (floorsheet_days, *_SUMS):
        await tx.execute(delete(table).where(table.c.day == day))


async def save_brokers(database: Database, listed: Iterable[Broker]) -> int:
    """One that has left the list stays, since its past trades still name it."""
    rows = {broker.number: {"number": broker.number, "name": broker.name} for broker in listed}
    async with database.write(MARKET) as tx:
        return await upsert(tx, brokers, list(rows.values()))


async def broker_names(database: Database) -> dict[int, str]:
    return {row.number: row.name for row in await database.rows(select(brokers))}


async def symbols_by_id(database: Database) -> dict[int, str]:
    query = select(securities.c.nepse_id, securities.c.symbol)
    return {number: symbol for number, symbol in await database.rows(query) if number}
