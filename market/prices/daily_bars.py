"""Daily prices in the store, as they were printed on the day."""

from collections.abc import Iterable
from datetime import date, timedelta

from sqlalchemy import func, select

from market.calendar import Calendar
from market.prices.stored_bar import StoredBar
from market.values import Bar
from store.database import Database, Transaction
from store.many_rows.bulk import upsert_rows
from store.tables import prices, securities, whole_days
from store.upsert import insert_missing

_COLUMNS = ("symbol", *StoredBar._fields)
_BARS = select(*(prices.c[name] for name in Bar._fields))


async def save(tx: Transaction, bars: Iterable[tuple[str, Bar]]) -> int:
    """Counts those that were new or different. Of two for the same day, the later is kept."""
    latest = {(symbol, bar.day): (symbol, *StoredBar.of(bar)) for symbol, bar in bars}
    return await upsert_rows(tx, prices, _COLUMNS, list(latest.values()))


async def save_history(tx: Transaction, symbol: str, bars: Iterable[StoredBar]) -> int:
    """As `save`, for the days of one security."""
    latest = {bar.day: (symbol, *bar) for bar in bars}
    return await upsert_rows(tx, prices, _COLUMNS, list(latest.values()))


async def on_or_before(database: Database, symbol: str, day: date) -> Bar | None:
    query = _BARS.where(prices.c.symbol == symbol, prices.c.day <= day)
    rows = await database.rows(query.order_by(prices.c.day.desc()).limit(1))
    return Bar(*rows[0]) if rows else None


async def between(database: Database, symbol: str, first: date, last: date) -> list[Bar]:
    query = _BARS.where(prices.c.symbol == symbol, prices.c.day.between(first, last))
    return [Bar(*row) for row in await database.rows(query.order_by(prices.c.day))]


async def count_unmoved(database: Database, before: date, after: date) -> tuple[int, int]:
    """How many securities traded on both days, and how many of those began the second at the
    first one's close."""
    earlier = prices.alias("earlier")
    unmoved = func.count().filter(prices.c.previous_close == earlier.c.close)
    [counts] = await database.rows(
        select(func.count(prices.c.previous_close), unmoved)
        .join_from(prices, earlier, earlier.c.symbol == prices.c.symbol)
        # Naming the symbols lets the primary key find the rows, since no index begins with the day.
        .where(prices.c.symbol.in_(select(securities.c.symbol)))
        .where(prices.c.day == after, earlier.c.day == before)
    )
    return counts[0], counts[1]


async def whole_days_between(database: Database, first: date, last: date) -> set[date]:
    query = select(whole_days.c.day).where(whole_days.c.day.between(first, last))
    return {day for (day,) in await database.rows(query)}


async def mark_whole(tx: Transaction, day: date) -> None:
    await insert_missing(tx, whole_days, [{"day": day}])


async def last_whole_day(database: Database) -> date | None:
    [(day,)] = await database.rows(select(func.max(whole_days.c.day)))
    return day if isinstance(day, date) else None


async def gaps(database: Database, calendar: Calendar, last: date) -> list[date]:
    """The trading days that were missed since the first whole one, as far back as NEPSE serves."""
    [(first,)] = await database.rows(select(func.min(whole_days.c.day)))
    if first is None:
        return []
    first = max(first, last - timedelta(days=364))
    whole = await whole_days_between(database, first, last)
    return [day for day in calendar.trading_days(first, last) if day not in whole]
