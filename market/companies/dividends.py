"""Counts each dividend once, and stores it in place of its earlier versions.

The data set never removes a row. So a revised dividend stands beside the one that it replaces, and
one that was first filed under the wrong fiscal year stays under both.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from decimal import Decimal
from typing import Any

from sqlalchemy import delete, select

from store import tables
from store.database import Transaction
from store.upsert import upsert

_YEARS_AHEAD = 57
"""Bikram Sambat's lead in July, when its fiscal year ends."""


@dataclass(frozen=True)
class Declared:
    """One version of a dividend, as a row of the data set gives it."""

    symbol: str
    fiscal_year: str
    bonus_percent: Decimal | None
    cash_percent: Decimal | None
    announced_on: date | None
    book_close: date | None
    paid_on: date | None
    bonus_listed_on: date | None

    @property
    def percents(self) -> tuple[Decimal, Decimal]:
        return self.bonus_percent or Decimal(0), self.cash_percent or Decimal(0)

    @property
    def known_since(self) -> date:
        return self.announced_on or self.book_close or date.min

    def is_version_of(self, other: "Declared") -> bool:
        """Whether two rows of one company are about the same dividend."""
        same_close = self.book_close is not None and self.book_close == other.book_close
        same_notice = self.announced_on is not None and self.announced_on == other.announced_on
        if self.fiscal_year != other.fiscal_year:
            # A late meeting can approve two years at once, but then the figures differ.
            undated = self.book_close is None or other.book_close is None
            return self.percents == other.percents and (same_close or (same_notice and undated))
        return same_close or same_notice or not (self._follows(other) or other._follows(self))

    def _follows(self, other: "Declared") -> bool:
        """A year's second dividend is announced after the first one's book close."""
        if other.book_close is None or self.known_since <= other.book_close:
            return False
        return self.book_close is not None or self.percents != other.percents

    def with_dates_of(self, other: "Declared") -> "Declared":
        """Takes from another version the dates that this one lacks."""
        return replace(
            self,
            announced_on=self.announced_on or other.announced_on,
            book_close=self.book_close or other.book_close,
            paid_on=self.paid_on or other.paid_on,
            bonus_listed_on=self.bonus_listed_on or other.bonus_listed_on,
        )


def counted_once(versions: Iterable[Declared]) -> list[Declared]:
    """The best version of each dividend. In a tie the first wins, as it is the newest."""
    kept: defaultdict[str, list[Declared]] = defaultdict(list)
    for version in sorted(versions, key=_preference, reverse=True):
        of_company = kept[version.symbol]
        for position, better in enumerate(of_company):
            if version.is_version_of(better):
                of_company[position] = better.with_dates_of(version)
                break
        else:
            of_company.append(version)
    return [dividend for of_company in kept.values() for dividend in of_company]


def _preference(version: Declared) -> tuple[bool, int, date, date]:
    """Ranks versions by the latest fiscal year that was over, then notice and book close."""
    ends_in = int(version.fiscal_year[-4:]) - _YEARS_AHEAD
    since = version.known_since
    year_was_over = since == date.min or (since.year, since.month) >= (ends_in, 7)
    nearest_year = ends_in if year_was_over else -ends_in
    return year_was_over, nearest_year, since, version.book_close or date.min


def numbered(dividends: Iterable[Declared]) -> list[dict[str, Any]]:
    """Rows for the dividends table, which numbers those of one year by their book close."""
    years: defaultdict[tuple[str, str], list[Declared]] = defaultdict(list)
    for dividend in sorted(dividends, key=lambda dividend: dividend.book_close or date.max):
        years[dividend.symbol, dividend.fiscal_year].append(dividend)
    return [
        asdict(dividend) | {"number": number}
        for of_year in years.values()
        for number, dividend in enumerate(of_year, start=1)
    ]


async def save(tx: Transaction, rows: Sequence[Mapping[str, Any]]) -> int:
    """Counts the rows that were added, changed or removed.

    Years that `rows` do not cover stay. So do payment and listing dates, which only the data set's
    older shape has.
    """
    table, names = tables.dividends, [field.name for field in fields(Declared)]
    fresh: defaultdict[str, list[Declared]] = defaultdict(list)
    for row in rows:
        fresh[row["symbol"]].append(Declared(*(row[name] for name in names)))
    replaced = set()
    for number, *cells in await tx.execute(select(table.c.number, *(table.c[n] for n in names))):
        stored = Declared(*cells)
        for position, new in enumerate(fresh.get(stored.symbol, ())):
            same = new.is_version_of(stored)
            if same:
                fresh[new.symbol][position] = replace(
                    new,
                    paid_on=new.paid_on or stored.paid_on,
                    bonus_listed_on=new.bonus_listed_on or stored.bonus_listed_on,
                )
            if same or new.fiscal_year == stored.fiscal_year:
                replaced.add((stored.symbol, stored.fiscal_year, number))
    current = numbered(dividend for of_company in fresh.values() for dividend in of_company)
    removed = replaced - {(row["symbol"], row["fiscal_year"], row["number"]) for row in current}
    for symbol, year, number in removed:
        await tx.execute(
            delete(table).where(
                table.c.symbol == symbol, table.c.fiscal_year == year, table.c.number == number
            )
        )
    return len(removed) + await upsert(tx, table, current)
