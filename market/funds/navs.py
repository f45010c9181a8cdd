"""Funds' net asset values, in the store.

An open-ended fund is bought and sold at its NAV, so that is stored as its price, and holdings are
valued with it like any other. A closed-end fund has a price on NEPSE too, so its NAV is kept apart.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import select

from market.sync import saved_board, sources
from market.values import Bar, Source, two_places
from store.database import Database, Transaction
from store.tables import closed_end_navs, open_ended_funds
from store.upsert import upsert

CLOSED_END, OPEN_ENDED = "closed_end_navs", "open_ended_navs"
"""The names of the two sources."""
WEEKLY_NAV_LIFE = timedelta(days=21)
"""Managers publish a closed-end fund's NAV each week, and some are a week or two late."""


class Nav(NamedTuple):
    """What one unit of a fund was worth on a day."""

    day: date
    value: Decimal

    def discount_percent(self, price: Decimal) -> Decimal:
        """Negative for a price above the NAV."""
        return two_places(100 * (self.value - price) / self.value)


@dataclass
class OpenEndedFund:
    """An open-ended fund's name, and its NAV on each day that is known."""

    name: str
    navs: dict[date, Decimal] = field(default_factory=dict)


async def save_closed_end(tx: Transaction, navs: Mapping[str, Sequence[Nav]]) -> int:
    rows = [
        {"symbol": symbol, "day": day, "nav": value}
        for symbol, own in navs.items()
        for day, value in dict(own).items()
    ]
    days = (nav.day for own in navs.values() for nav in own)
    await sources.is_as_of(tx, CLOSED_END, max(days, default=None))
    return await upsert(tx, closed_end_navs, rows)


async def save_open_ended(
    tx: Transaction, funds: Mapping[str, OpenEndedFund], source: Source
) -> int:
    names = [{"symbol": symbol, "name": fund.name} for symbol, fund in funds.items()]
    await upsert(tx, open_ended_funds, names)
    changed = 0
    for symbol, fund in funds.items():
        if bars := [Bar(day, value) for day, value in sorted(fund.navs.items())]:
            changed += await saved_board.save_days(tx, symbol, bars, source)
            await sources.is_as_of(tx, OPEN_ENDED, bars[-1].day)
    return changed


async def latest_closed_end(database: Database, symbol: str | None = None) -> dict[str, Nav]:
    """The newest NAV of one fund, or of each."""
    column, other = closed_end_navs.c, closed_end_navs.alias().c
    later = select(other.day).where(other.symbol == column.symbol, other.day > column.day)
    query = select(closed_end_navs).where(~later.exists())
    rows = await database.rows(query.where(column.symbol == symbol) if symbol else query)
    return {row.symbol: Nav(row.day, row.nav) for row in rows}
