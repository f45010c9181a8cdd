"""Cleans the open data set's dividends and share offerings."""

import re
from collections import defaultdict
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from market.datasets.reading import Tally, json_rows
from market.feeds.nepse_replies import Name, Symbol
from market.sambat import MONTHS, from_sambat


def _tidy(value: object) -> object:
    """Figures are strings with commas, and a date may end in "[Closed]"."""
    if isinstance(value, str):
        return value.replace(",", "").removesuffix("[Closed]").strip() or None
    return value


def _english_date(value: object) -> object:
    if isinstance(value, str) and value[:1].isalpha():
        return datetime.strptime(value, "%b %d, %Y").replace(tzinfo=UTC).date()
    return value


_Figure = Annotated[Annotated[Decimal, Field(ge=0, lt=10**12)] | None, BeforeValidator(_tidy)]
_Day = Annotated[date | None, BeforeValidator(_tidy)]


class _Gathered(BaseModel):
    scraped_at: datetime | None = None


def gathered_on(content: bytes) -> date | None:
    """When the data set last looked at its own sources, which can be long before we fetch it."""
    return max(
        (row.scraped_at.date() for row in json_rows(content, _Gathered) if row.scraped_at),
        default=None,
    )


class _Dividend(BaseModel, frozen=True):
    symbol: Symbol
    fiscal_year: str = Field(pattern=r"^\d{4}/\d{4}$")
    bonus_percent: _Figure = Field(alias="bonus_share")
    cash_percent: _Figure = Field(alias="cash_dividend")
    announced_on: _Day = Field(None, alias="announcement_date")
    book_close: _Day = Field(alias="bookclose_date")
    paid_on: _Day = Field(None, alias="distribution_date")
    bonus_listed_on: _Day = Field(None, alias="bonus_listing_date")


def read_dividends(content: bytes, tally: Tally) -> list[dict[str, Any]]:
    """Rows for the dividends table. A company can pay more than once in a year."""
    years: defaultdict[tuple[str, str], dict[object, _Dividend]] = defaultdict(dict)
    for row in json_rows(content, _Dividend):
        tally.read += 1
        declared = years[row.symbol, row.fiscal_year]
        same = (row.bonus_percent or 0, row.cash_percent or 0, row.book_close)
        if not (row.bonus_percent or row.cash_percent):
            tally.dropped["no bonus and no cash"] += 1
        elif same in declared:
            tally.dropped["duplicate"] += 1
        else:
            declared[same] = row
    return [
        row.model_dump() | {"number": number}
        for declared in years.values()
        for number, row in enumerate(
            sorted(declared.values(), key=lambda row: row.book_close or date.max), start=1
        )
    ]


class _Offering(BaseModel):
    company: Name
    units: _Figure
    date_range: str
    announcement_date: Annotated[date, BeforeValidator(_english_date)]
    full_text: Name
    reserved_for: str | None = None


_RANGE = re.compile(
    r"(?P<first>\d+)\w*(?: (?P<first_month>[a-z]+))?(?:,? (?P<first_year>\d{4}))? (?:-|to) "
    r"(?P<last>\d+)\w* (?P<month>[a-z]+),? (?P<year>\d{4})"
)
_UNTIL = re.compile(r"until (?P<month>[a-z]+) (?P<last>\d+),? (?P<year>\d{4})")
_APPLICANTS = (
    ("workers_abroad", re.compile(r"abroad|foreign employ")),
    ("local_residents", re.compile(r"\blocals?\b|project.affected")),
    ("shareholders", re.compile(r"right shares?|shareholders")),
    ("public", re.compile(r"general public")),
)


def read_offerings(content: bytes, tally: Tally) -> list[dict[str, Any]]:
    """Rows for the offerings table."""
    rows = {}
    for notice in json_rows(content, _Offering):
        tally.read += 1
        text = notice.full_text.removeprefix(notice.company).casefold()
        about = f"{notice.reserved_for or ''} {text}".casefold()
        open_to = next((who for who, words in _APPLICANTS if words.search(about)), "unknown")
        opens_on, closes_on = _period(f"{notice.date_range.casefold()} {text}")
        if closes_on is None:
            tally.mended["dates not understood: left unknown"] += 1
        key = (notice.company, notice.announcement_date, open_to)
        if key in rows:
            tally.dropped["duplicate"] += 1
        rows[key] = dict(zip(("company", "announced_on", "open_to"), key, strict=True)) | {
            "kind": "rights" if open_to == "shareholders" else "ipo",
            "units": int(notice.units) if notice.units else None,
            "opens_on": opens_on,
            "closes_on": closes_on,
            "notice": notice.full_text,
        }
    return list(rows.values())


def _period(text: str) -> tuple[date | None, date | None]:
    """From Bikram Sambat text such as "27th Falgun - 1st Chaitra, 2082"."""
    match = _RANGE.search(text) or _UNTIL.search(text)
    if match is None:
        return None, None
    found = match.groupdict()
    try:
        year, month = int(found["year"]), MONTHS[found["month"]]
        last = from_sambat(year, month, int(found["last"]))
        if "first" not in found:
            return None, last
        first_month = MONTHS[found["first_month"] or found["month"]]
        first_year = int(found["first_year"] or (year - 1 if first_month > month else year))
        return from_sambat(first_year, first_month, int(found["first"])), last
    except (KeyError, ValueError):
        return None, None
