"""Dividends, share offerings and disclosures, in the store."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, Table, func, select

from market.companies.issues import issue_key
from market.values import Disclosure
from store import tables
from store.database import Database, Transaction
from store.upsert import insert_missing

_RECENT = timedelta(days=60)
_LEAST_UNITS = re.compile(r"(?i)\b(?:minimum(?: of)?|at least) (\d{1,5}) (?:units|kitta|shares)")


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
    symbol: str | None = None
    price: Decimal | None = None
    least_units: int | None = None
    manager: str | None = None
    listed_on: date | None = None


def _columns(table: Table, shape: type) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[field.name] for field in fields(shape) if field.name in table.c))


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
    known = await every_offering(database, since=today - 3 * _RECENT)
    current = [o for o in known if (o.closes_on or o.announced_on + _RECENT) >= today]
    return sorted(current, key=lambda offering: offering.opens_on or offering.announced_on)


async def every_offering(database: Database, since: date = date.min) -> list[Offering]:
    """The latest notice of each, with its terms; then those that only the issue lists have."""
    query = select(tables.offerings).where(tables.offerings.c.announced_on >= since)
    notices = await database.rows(query.order_by(tables.offerings.c.announced_on))
    listed = await database.rows(select(tables.issue_terms).order_by(tables.issue_terms.c.number))
    return await asyncio.to_thread(_joined, notices, listed, since)


def _joined(notices: Sequence[Any], listed: Sequence[Any], since: date) -> list[Offering]:
    terms: defaultdict[tuple[str, str], list[Offering]] = defaultdict(list)
    for row in listed:
        known = {name: value for name, value in row._asdict().items() if name != "number"}
        offering = Offering(**known, announced_on=row.opens_on or date.min, notice="")
        terms[issue_key(row.company), row.kind].append(offering)
    latest = {(issue_key(row.company), row.kind, row.open_to): row for row in notices}
    joined, used = [], set()
    for (key, kind, _), row in latest.items():
        offering, rounds = Offering(**row._asdict()), terms.get((key, kind), [])
        if kind != "ipo":  # a company has one IPO, but may have many issues of another kind
            rounds = [one for one in rounds if one.opens_on == row.opens_on]
        # The rounds share a symbol and a manager, but not always a price.
        same = next((one for one in rounds if one.open_to == row.open_to), None)
        if one := same or next(iter(rounds), None):
            shared = {name: getattr(one, name) for name in ("symbol", "manager", "listed_on")}
            offering = replace(offering, **shared, price=same.price if same else None)
        least = _LEAST_UNITS.search(offering.notice)
        joined.append(replace(offering, least_units=int(least[1]) if least else None))
        used.add(same)
    rest = (one for rounds in terms.values() for one in rounds if one not in used)
    return joined + [one for one in rest if one.announced_on >= since]


async def disclosures(
    database: Database, symbol: str | None, count: int, skip: int = 0
) -> list[Disclosure]:
    """Newest first, and without their files."""
    column = tables.disclosures.c
    query = _columns(tables.disclosures, Disclosure)
    query = query.where(column.symbol == symbol) if symbol else query
    query = query.order_by(column.day.desc(), func.length(column.id).desc(), column.id.desc())
    return [Disclosure(*row) for row in await database.rows(query.limit(count).offset(skip))]


async def disclosure(database: Database, disclosure_id: str) -> Disclosure | None:
    query = _columns(tables.disclosures, Disclosure).where(tables.disclosures.c.id == disclosure_id)
    rows = await database.rows(query)
    return Disclosure(*rows[0]) if rows else None


async def first_disclosure_day(database: Database) -> date | None:
    [(day,)] = await database.rows(select(func.min(tables.disclosures.c.day)))
    return day if isinstance(day, date) else None


async def with_files(database: Database, news: Sequence[Disclosure]) -> list[Disclosure]:
    column = tables.disclosure_files.c
    query = select(tables.disclosure_files).where(column.disclosure_id.in_([n.id for n in news]))
    paths: defaultdict[str, list[str]] = defaultdict(list)
    for row in await database.rows(query.order_by(column.number)):
        paths[row.disclosure_id].append(row.path)
    return [replace(one, files=tuple(paths[one.id])) for one in news]


async def save_disclosures(tx: Transaction, news: Iterable[Disclosure], today: date) -> None:
    """Stores disclosures. One with no date gets the day on which it is first seen."""
    news, names = list(news), ("id", "symbol", "headline", "body")
    rows = [{n: getattr(one, n) for n in names} | {"day": one.day or today} for one in news]
    await insert_missing(tx, tables.disclosures, rows)
    files = [
        {"disclosure_id": one.id, "number": number, "path": path}
        for one in news
        for number, path in enumerate(one.files, start=1)
    ]
    await insert_missing(tx, tables.disclosure_files, files)
