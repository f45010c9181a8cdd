"""An index's highest close, and whether the stored history is whole enough to call it a record."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from sqlalchemy import extract, func, select

from market.symbols.indices import Index
from market.values import Bar
from store.database import Database
from store.tables import prices

_ARCHIVE_BEGINS = date(1997, 7, 31)
"""The month in which the daily history begins. NEPSE was far below its later highs until then."""
_SHUT = {(2020, 4)}
"""The one whole month without a session, in the lockdown."""


@dataclass(frozen=True)
class HighestClose:
    """The highest stored close of an index, and how much history it was picked from."""

    close: Decimal
    day: date
    since: date
    missing_months: int
    """Those without any close, between `since` and the latest day."""
    is_all_time: bool
    """Never for a sector's index, since nothing says that its history starts when it did."""


async def highest_close(database: Database, index: Index, latest: Bar) -> HighestClose | None:
    """Of the closes up to the latest day. None if none is stored."""
    stored = (prices.c.symbol == index.symbol) & (prices.c.day <= latest.day)
    best = select(prices.c.close, prices.c.day).where(stored)
    highest = await database.rows(best.order_by(prices.c.close.desc(), prices.c.day).limit(1))
    if not highest:
        return None
    month = extract("year", prices.c.day), extract("month", prices.c.day)
    rows = await database.rows(select(func.min(prices.c.day)).where(stored).group_by(*month))
    firsts = [day for (day,) in rows]
    since, known = min(firsts), _SHUT | {(day.year, day.month) for day in firsts}
    months = range(12 * since.year + since.month - 1, 12 * latest.day.year + latest.day.month - 1)
    missing = sum((number // 12, number % 12 + 1) not in known for number in months)
    is_all_time = index.name == "nepse" and since <= _ARCHIVE_BEGINS and not missing
    return HighestClose(highest[0].close, highest[0].day, since, missing, is_all_time)
