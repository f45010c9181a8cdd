"""Cleans the open data set's dividends and share offerings."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from market.companies.dividends import Declared, counted_once, numbered
from market.datasets.reading import BadShape, Tally, json_rows, json_value, shaped
from market.feeds.nepse_replies import Name, Symbol
from market.sambat import MONTHS, from_sambat


def _tidy(value: object) -> object:
    """Figures are strings with commas, and a date may end in "[Closed]"."""
    if isinstance(value, str):
        text = value.replace(",", "").removesuffix("[Closed]").strip()
        return None if text in ("", "Unknown") else text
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
    value = json_value(content)
    rows = shaped([value] if isinstance(value, dict) else value, list[_Gathered])
    return max((row.scraped_at.date() for row in rows if row.scraped_at), default=None)


class _Dividend(BaseModel, frozen=True):
    symbol: Symbol
    fiscal_year: str = Field(pattern=r"^\d{4}/\d{4}$")
    bonus_percent: _Figure = Field(alias="bonus_share")
    cash_percent: _Figure = Field(alias="cash_dividend")
    announced_on: _Day = Field(None, alias="announcement_date")
    book_close: _Day = Field(alias="bookclose_date")
    paid_on: _Day = Field(None, alias="distribution_date")
    bonus_listed_on: _Day = Field(None, alias="bonus_listing_date")


_FIELD_OF_COLUMN = {
    "symbol": "symbol",
    "fiscalYear": "fiscal_year",
    "bonus": "bonus_share",
    "cash": "cash_dividend",
    "announce": "announcement_date",
    "bookclose": "bookclose_date",
}


class _DividendTable(BaseModel):
    """The file's shape since September 2026. A record names its company by place in `symbols`."""

    scraped_at: datetime
    symbols: list[str]
    columns: list[str]
    records: list[list[object]] = Field(min_length=1)

    def rows(self) -> Iterator[dict[str, object]]:
        """As the older shape has them."""
        if missing := [name for name in _FIELD_OF_COLUMN if name not in self.columns]:
            raise BadShape(f"it lacks these columns: {', '.join(missing)}")
        for number, record in enumerate(self.records):
            if len(record) != len(self.columns):
                raise BadShape(f"record {number} has {len(record)} cells, not {len(self.columns)}")
            cells = dict(zip(self.columns, record, strict=True))
            place = cells["symbol"]
            if type(place) is not int or not 0 <= place < len(self.symbols):
                raise BadShape(f"record {number} points to none of the symbols")
            cells["symbol"] = self.symbols[place]
            yield {field: cells[column] for column, field in _FIELD_OF_COLUMN.items()}


def read_dividends(content: bytes, tally: Tally) -> list[dict[str, Any]]:
    """Rows for the dividends table, from a list of objects or a table of records."""
    value = json_value(content)
    listed = list(shaped(value, _DividendTable).rows()) if isinstance(value, dict) else value
    rows = shaped(listed, list[_Dividend])
    versions = [Declared(**dict(row)) for row in rows if row.bonus_percent or row.cash_percent]
    dividends = counted_once(versions)
    tally.read += len(rows)
    tally.dropped += Counter(
        {
            "no bonus and no cash": len(rows) - len(versions),
            "duplicate": len(versions) - len(dividends),
        }
    )
    return numbered(dividends)


class _Offering(BaseModel):
    company: Name
    units: _Figure
    date_range: str
    announcement_date: Annotated[date, BeforeValidator(_english_date)]
    full_text: Name
    reserved_for: str | None = None


_RANGE = re.compile(
    r"(?P<first>\d{1,4})\w{0,4}(?: (?P<first_month>[a-z]+))?(?:,? (?P<first_year>\d{4}))? "
    r"(?:-|to) (?P<last>\d{1,4})\w{0,4} (?P<month>[a-z]+),? (?P<year>\d{4})"
)
_UNTIL = re.compile(r"until (?P<month>[a-z]+) (?P<last>\d{1,4}),? (?P<year>\d{4})")
_APPLICANTS = (
    ("workers_abroad", re.compile(r"abroad|foreign employ")),
    ("local_residents", re.compile(r"\blocals?\b|project.affected")),
    ("shareholders", re.compile(r"right shares?|shareholders")),
    ("public", re.compile(r"general public")),
)
_KINDS = (
    ("debenture", re.compile(r"\b(?:debentures?|bonds?|rinpatra)\b")),
    ("mutual_fund", re.compile(r"\b(?:fund|scheme|yojana|kosh)\b")),
    ("rights", re.compile(r"\brights?\b")),
    ("fpo", re.compile(r"\b(?:fpo|further public|follow.on)\b")),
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
            "kind": _kind(notice.company, text, open_to),
            "units": int(notice.units) if notice.units else None,
            "opens_on": opens_on,
            "closes_on": closes_on,
            "notice": notice.full_text,
        }
    return list(rows.values())


def _kind(company: str, text: str, open_to: str) -> str:
    """What is offered. The words after "to" name the applicants, who can be funds themselves."""
    offered = text.replace("going to", "").partition(" to ")[0]
    if "share" not in offered:  # a fund's notice may name it only as the issuer
        offered += f" {company.casefold()}"
    usual = "rights" if open_to == "shareholders" else "ipo"
    return next((kind for kind, words in _KINDS if words.search(offered)), usual)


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
