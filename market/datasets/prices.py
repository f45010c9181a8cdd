"""Cleans the open data set's daily prices, and NEPSE's index history."""

from collections import defaultdict
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from pydantic import ValidationError

from config.problems import describe
from market.datasets.reading import BadShape, Tally, csv_cells, csv_rows
from market.feeds.nepse_replies import IndexDay
from market.symbols.indices import INDICES_BY_ID
from market.values import Bar, two_places

_PRICES = ("open", "high", "low", "close")
_COLUMNS = ("published_date", *_PRICES, "per_change", "traded_quantity", "traded_amount")
_FIRST_TRUE_OPEN = date(2018, 1, 1)  # before this, the column holds the previous close
_PERCENT_ROUNDING = Decimal("0.011")
_TOO_LARGE = Decimal(10**14)
_REMEMBERED = 2**15
"""Half a million rows repeat a few thousand prices, which are then read only once."""


def read_prices(content: bytes, today: date, tally: Tally) -> list[Bar]:
    """One security's days, oldest first."""
    by_day: defaultdict[date, list[Bar]] = defaultdict(list)
    for line, cells in csv_cells(content, _COLUMNS):
        tally.read += 1
        try:
            bar = _bar(cells, tally)
        except BadShape as error:
            raise BadShape(f"line {line}: {error}") from error
        if bar is None:
            tally.dropped["no closing price"] += 1
        elif bar.day > today:
            tally.dropped["dated in the future"] += 1
        else:
            by_day[bar.day].append(bar)
    bars: list[Bar] = []
    for day in sorted(by_day):
        bars.append(_settle(by_day[day], bars[-1] if bars else None, by_day, tally))
    return bars


def _bar(cells: list[str], tally: Tally) -> Bar | None:
    try:
        day = date.fromisoformat(cells[0])
    except ValueError as error:
        raise BadShape(f"{cells[0]!r} is not a date like 2026-08-21") from error
    open_, high, low, close = map(_price, cells[1:5])
    percent, volume, turnover = _percent(cells[5]), _number(cells[6]), _number(cells[7])
    if close is None:
        return None
    if not (open_ and high and low):
        tally.mended["open, high or low missing: left unknown"] += 1
    if (high and close > high) or (low and close < low):
        tally.mended["close outside the day's range: range widened"] += 1
        high, low = high and max(high, close), low and min(low, close)
    if percent is None:
        tally.mended["change missing: left unknown"] += 1
    open_ = open_ if day >= _FIRST_TRUE_OPEN else None
    units = None if volume is None else int(volume)
    return Bar(day, close, None, percent, open_, high, low, turnover or None, units)


@lru_cache(_REMEMBERED)
def _price(text: str) -> Decimal | None:
    number = _number(text)
    return number if number and number > 0 else None


@lru_cache(_REMEMBERED)
def _percent(text: str) -> Decimal | None:
    number = _number(text)
    return None if number is None or number <= -100 else number


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text or "nan")
    except InvalidOperation as error:
        raise BadShape(f"{text!r} is not a plain number like 1234.5") from error
    if not number.is_finite():
        return None
    if abs(number) >= _TOO_LARGE:
        raise BadShape(f"{text!r} is too large")
    return number


def _settle(
    rivals: list[Bar], before: Bar | None, by_day: dict[date, list[Bar]], tally: Tally
) -> Bar:
    """Picks one of a day's rows, and works out the close that its change was measured from."""
    bar = rivals[0]
    if len(rivals) > 1:
        disagree = len({rival.close for rival in rivals}) > 1
        tally.dropped["same day, another close" if disagree else "duplicate"] += len(rivals) - 1
        if before:
            bar = min(rivals, key=lambda rival: abs(rival.close - before.close))
    percent = bar.change_percent
    if before is None or percent is None:
        return bar._replace(change_percent=None)
    if _is_change(percent, before.close, bar.close):
        return Bar(bar.day, bar.close, before.close, *bar[3:])  # the usual row; `_replace` is slow
    if percent == 0:
        return bar._replace(change_percent=None)  # until 2018, often a stand-in for "not known"
    dropped = (*by_day[before.day], *(rivals if len(rivals) > 1 else ()))
    if any(_is_change(percent, row.close, bar.close) for row in dropped):
        return bar._replace(change_percent=None)
    return bar._replace(previous_close=two_places(bar.close / (1 + percent / 100)))


def _is_change(percent: Decimal, start: Decimal, end: Decimal) -> bool:
    return abs((end - start) * 100 - percent * start) <= _PERCENT_ROUNDING * start


def read_indices(content: bytes, today: date, tally: Tally) -> dict[str, list[Bar]]:
    """Each index's days, oldest first."""
    columns = [str(field.alias) for field in IndexDay.model_fields.values()]
    days: defaultdict[str, dict[date, Bar]] = defaultdict(dict)
    for line, row in csv_rows(content, columns):
        tally.read += 1
        try:
            parsed = IndexDay.model_validate({name: cell for name, cell in row.items() if cell})
        except ValidationError as error:
            raise BadShape(f"line {line}: {describe(error)}") from error
        index = INDICES_BY_ID.get(parsed.exchange_index_id)
        if index is None:
            tally.dropped["unknown index"] += 1
        elif parsed.business_date > today:
            tally.dropped["dated in the future"] += 1
        elif parsed.business_date in days[index.symbol]:
            tally.dropped["duplicate"] += 1
        else:
            days[index.symbol][parsed.business_date] = parsed.bar()
    return {symbol: sorted(bars.values()) for symbol, bars in days.items()}
