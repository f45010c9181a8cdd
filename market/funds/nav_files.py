"""Cleans the data sets' files of NAVs."""

from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from market.datasets.reading import BadShape, Tally, csv_rows, json_rows, json_value, shaped
from market.funds.navs import Nav, OpenEndedFund
from market.funds.symbols import current_symbol

_PLAUSIBLE = (Decimal(1), Decimal(100))
"""A unit's par value is Rs 10, so a figure outside these is some other figure."""
_MONTH = timedelta(days=31)


def _blank_is_none(cell: object) -> object:
    return None if cell == "" else cell


_Symbol = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z][A-Za-z0-9]{0,19}$")]
_Value = Annotated[Decimal | None, BeforeValidator(_blank_is_none)]
_Day = Annotated[date | None, BeforeValidator(_blank_is_none)]


class _OpenEndedRow(BaseModel):
    symbol: _Symbol
    fund_name: str = Field(min_length=1, max_length=200)
    daily_nav: _Value
    daily_nav_date: _Day
    weekly_nav: _Value
    weekly_nav_date: _Day


class _OpenEndedFile(BaseModel):
    records: list[_OpenEndedRow]


class _HistoryRow(BaseModel):
    as_of: date
    nav: Decimal
    frequency: Literal["daily", "weekly", "monthly"]


def _usable(value: Decimal | None, day: date | None, today: date, tally: Tally) -> Nav | None:
    if value is None or day is None:
        return None
    if not _PLAUSIBLE[0] <= value <= _PLAUSIBLE[1]:
        tally.dropped["impossible NAV"] += 1
        return None
    if day > today:
        tally.dropped["dated in the future"] += 1
        return None
    return Nav(day, value)


def read_closed_end(content: bytes, today: date, tally: Tally) -> dict[str, list[Nav]]:
    """Each entry is [weekly NAV, its date, monthly NAV, its date].

    Some managers date a monthly NAV by the day that they publish it, weeks after the day that it
    is for. So it counts only once the weekly ones have stopped.
    """
    entries = shaped(json_value(content), dict[_Symbol, tuple[_Value, _Day, _Value, _Day]])
    if not entries:
        raise BadShape("it lists no fund")
    tally.read += len(entries)
    found = {}
    for symbol, entry in entries.items():
        weekly, monthly = _usable(*entry[:2], today, tally), _usable(*entry[2:], today, tally)
        if monthly and (weekly is None or monthly.day - weekly.day > _MONTH):
            found[symbol] = [monthly]
        elif weekly:
            found[symbol] = [weekly]
    return found


def read_closed_end_history(content: bytes, today: date, tally: Tally) -> list[Nav]:
    """One fund's past NAVs, without the monthly ones, whose dates cannot be trusted."""
    rows = json_rows(content, _HistoryRow)
    dated = [row for row in rows if row.frequency != "monthly"]
    tally.read += len(rows)
    tally.dropped += Counter({"monthly NAV": len(rows) - len(dated)})
    return [nav for row in dated if (nav := _usable(row.nav, row.as_of, today, tally))]


def read_open_ended(content: bytes, today: date, tally: Tally) -> dict[str, OpenEndedFund]:
    return _funds(shaped(json_value(content), _OpenEndedFile).records, today, tally)


def read_open_ended_history(content: bytes, today: date, tally: Tally) -> dict[str, OpenEndedFund]:
    rows = []
    for line, cells in csv_rows(content, list(_OpenEndedRow.model_fields)):
        try:
            rows.append(shaped(cells, _OpenEndedRow))
        except BadShape as error:
            raise BadShape(f"line {line}: {error}") from error
    return _funds(rows, today, tally)


def _funds(rows: list[_OpenEndedRow], today: date, tally: Tally) -> dict[str, OpenEndedFund]:
    """By current symbol. The monthly NAV has no date, so it is not read."""
    if not rows:
        raise BadShape("it lists no fund")
    tally.read += len(rows)
    funds: dict[str, OpenEndedFund] = {}
    for row in rows:
        name = " ".join(row.fund_name.split())
        navs = funds.setdefault(current_symbol(row.symbol), OpenEndedFund(name)).navs
        if weekly := _usable(row.weekly_nav, row.weekly_nav_date, today, tally):
            navs.setdefault(*weekly)
        if daily := _usable(row.daily_nav, row.daily_nav_date, today, tally):
            navs[daily.day] = daily.value
    return funds
