"""Daily prices in the store, as they were printed on the day."""

from collections.abc import Iterable
from datetime import date

from sqlalchemy import select

from market.figures import Bar
from store.database import Database, Transaction
from store.tables import prices
from store.upsert import upsert

_BARS = select(*(prices.c[name] for name in Bar._fields))


async def save(tx: Transaction, bars: Iterable[tuple[str, Bar]]) -> int:
    return await upsert(tx, prices, [{"symbol": symbol} | bar._asdict() for symbol, bar in bars])


async def on_or_before(database: Database, symbol: str, day: date) -> Bar | None:
    query = _BARS.where(prices.c.symbol == symbol, prices.c.day <= day)
    rows = await database.rows(query.order_by(prices.c.day.desc()).limit(1))
    return Bar(*rows[0]) if rows else None
