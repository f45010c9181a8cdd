"""Dividends, share offerings and disclosures, in the store."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, Table, func, select

from market.values import Disclosure
from store import tables
from store.database import Database, Transaction
from store.upsert import insert_missing

_RECENT = timedelta(days=60)


@dataclass(frozen=True)
class Dividend:
    """A declared bonus and cash dividend. Both percentages are of par value."""

    symbol: str
    fiscal_year: str
    bonus_percent: Decimal | None
    cash_percent: Decimal | None
    announced_on: date | None
    book_close: date | None
    bonus_listed_on: date | None

    @property
    def total_percent(self) -> Decimal:
        return (self.bonus_percent or Decimal(0)) + (self.cash_percent or 0)

    def cash_per_unit(self, par: Decimal) -> Decimal | None:
        """In rupees, before tax."""
        return None if self.cash_percent is None else par * self.cash_percent / 100


@dataclass(frozen=True)
class Offering:
    """An issue that investors can apply for, such as an IPO or a rights issue."""

    company: str
    kind: Literal["ipo", "fpo", "rights", "mutual_fund", "debenture"]
    open_to: Literal["public", "workers_abroad", "local_residents", "shareholders", "unknown"]
    units: int | None
    opens_on: date | None
    closes_on: date | None
    announced_on: date
    notice: str


def _columns(table: Table, shape: type) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[field.name] for field in fields(shape)))


async def _dividends(database: Database, condition: ColumnElement[bool]) -> list[Dividend]:
    column = tables.dividends.c
    query = _columns(tables.dividends, Dividend).where(condition)
    query = query.order_by(column.fiscal_year.desc(), column.number.desc())
    return [Dividend(*row) for row in await database.rows(query)]


async def dividends_of(database: Database, *symbols: str) -> list[Dividend]:
    """Newest first."""
    return await _dividends(database, tables.dividends.c.symbol.in_(symbols))


async def dividends_since(database: Database, fiscal_year: str) -> list[Dividend]:
    return await _dividends(database, tables.dividends.c.fiscal_year >= fiscal_year)


async def coming_dividends(database: Database, today: date) -> list[Dividend]:
    """Soonest book close first, and then those announced lately that have no date yet."""
    column = tables.dividends.c
    undated = column.book_close.is_(None) & (column.announced_on >= today - _RECENT)
    found = await _dividends(database, (column.book_close >= today) | undated)
    return sorted(found, key=lambda dividend: dividend.book_close or date.max)


async def coming_offerings(database: Database, today: date) -> list[Offering]:
    """Those that have not closed. A later notice, such as an extension, replaces an earlier one."""
    column = tables.offerings.c
    query = _columns(tables.offerings, Offering).order_by(column.announced_on)
    latest: dict[tuple[str, str], Offering] = {}
    for row in await database.rows(query.where(column.announced_on >= today - 3 * _RECENT)):
        latest[row.company, row.open_to] = Offering(*row)
    current = [o for o in latest.values() if (o.closes_on or o.announced_on + _RECENT) >= today]
    return sorted(current, key=lambda offering: offering.opens_on or offering.announced_on)


async def disclosures(database: Database, symbol: str | None, count: int) -> list[Disclosure]:
    """Newest first."""
    column = tables.disclosures.c
    query = _columns(tables.disclosures, Disclosure)
    query = query.where(column.symbol == symbol) if symbol else query
    query = query.order_by(column.day.desc(), func.length(column.id).desc(), column.id.desc())
    return [Disclosure(*row) for row in await database.rows(query.limit(count))]


async def save_disclosures(tx: Transaction, news: Iterable[Disclosure], today: date) -> None:
    """Stores disclosures. One with no date gets the day on which it is first seen."""
    rows = [asdict(disclosure) | {"day": disclosure.day or today} for disclosure in news]
    await insert_missing(tx, tables.disclosures, rows)
