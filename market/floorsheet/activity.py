"""Adds up the stored sums over a period. Each query reads only that period's rows."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, func, or_, select

from market.floorsheet.sums import LARGEST_KEPT
from market.values import two_places
from store.database import Database
from store.tables.floorsheet import (
    floorsheet_brokers,
    floorsheet_days,
    floorsheet_largest,
    floorsheet_securities,
    floorsheet_sums,
)


@dataclass(frozen=True, slots=True)
class Sides:
    """What was bought and sold through one broker."""

    bought: int = 0
    bought_amount: Decimal = Decimal(0)
    sold: int = 0
    sold_amount: Decimal = Decimal(0)

    @property
    def net(self) -> int:
        return self.bought - self.sold

    @property
    def net_amount(self) -> Decimal:
        return self.bought_amount - self.sold_amount

    @property
    def turnover(self) -> Decimal:
        """Both sides, as brokers are ranked."""
        return self.bought_amount + self.sold_amount

    @property
    def buying_price(self) -> Decimal | None:
        return two_places(self.bought_amount / self.bought) if self.bought else None

    @property
    def selling_price(self) -> Decimal | None:
        return two_places(self.sold_amount / self.sold) if self.sold else None


class Totals(NamedTuple):
    """All trading in a security, or in the market."""

    trades: int
    quantity: int
    amount: Decimal


class LargeTrade(NamedTuple):
    """One of the few trades that are kept whole."""

    day: date
    symbol: str
    buyer: int
    seller: int
    quantity: int
    amount: Decimal


async def by_broker(database: Database, days: list[date], symbol: str | None) -> dict[int, Sides]:
    """In one security, or else in the whole market."""
    table = floorsheet_sums if symbol else floorsheet_brokers
    return await _summed(database, table, "broker", *_within(table, days, symbol))


async def by_security(database: Database, days: list[date], broker: int) -> dict[str, Sides]:
    # Naming the symbols lets the primary key find the rows, so no second index need be stored.
    traded = select(floorsheet_securities.c.symbol).where(floorsheet_securities.c.day.in_(days))
    sums = floorsheet_sums.c
    conditions = sums.day.in_(days), sums.symbol.in_(traded), sums.broker == broker
    return await _summed(database, floorsheet_sums, "symbol", *conditions)


async def totals(database: Database, days: list[date], symbol: str | None) -> Totals:
    table = floorsheet_securities
    query = select(*(func.sum(table.c[name]) for name in Totals._fields))
    [(trades, quantity, amount)] = await database.rows(query.where(*_within(table, days, symbol)))
    return Totals(int(trades or 0), int(quantity or 0), amount or Decimal(0))


async def has_traded(database: Database, symbol: str) -> bool:
    """On any stored day."""
    kept = floorsheet_securities.c
    query = select(kept.day).where(
        kept.day.in_(select(floorsheet_days.c.day)), kept.symbol == symbol
    )
    return bool(await database.rows(query.limit(1)))


async def largest_trades(
    database: Database, days: list[date], *, symbol: str | None = None, broker: int | None = None
) -> list[LargeTrade]:
    """By amount. Give a security or a broker: the largest of the two together are not kept."""
    kept = floorsheet_largest.c
    query = select(*(kept[name] for name in LargeTrade._fields))
    query = query.where(*_within(floorsheet_largest, days, symbol))
    if broker:
        query = query.where(or_(kept.buyer == broker, kept.seller == broker))
    query = query.order_by(kept.amount.desc(), kept.contract).limit(LARGEST_KEPT)
    return [LargeTrade(*row) for row in await database.rows(query)]


def _within(table: Table, days: list[date], symbol: str | None) -> list[ColumnElement[bool]]:
    """With a list of days, unlike a range, the primary key can go on to find the symbol."""
    return [table.c.day.in_(days), *([table.c.symbol == symbol] if symbol else [])]


async def _summed(
    database: Database, table: Table, key: str, *conditions: ColumnElement[bool]
) -> dict[Any, Sides]:
    sums = (func.sum(table.c[name]) for name in ("bought", "bought_amount", "sold", "sold_amount"))
    query = select(table.c[key], *sums).where(*conditions).group_by(table.c[key])
    return {
        name: Sides(int(bought), bought_amount, int(sold), sold_amount)
        for name, bought, bought_amount, sold, sold_amount in await database.rows(query)
    }
