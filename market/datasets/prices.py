"""Cleans the open data set's daily prices, and NEPSE's index history."""

from collections import defaultdict
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from pydantic import ValidationError

from config.problems import describe
from market.datasets.reading import BadShape, Tally, csv_cells, csv_rows
from market.feeds.nepse_replies import IndexDay
from market.prices.stored_bar import StoredBar
from market.symbols.indices import INDICES_BY_ID
from market.values import Bar, two_places
from store.columns import TOO_LARGE, ten_thousandths

_COLUMNS = (
    "published_date",
    "open",
    "high",
    "low",
    "close",
    "per_change",
    "traded_quantity",
    "traded_amount",
)
_FIRST_TRUE_OPEN = "2018-01-01"  # before this, the column holds the previous close
_HUNDRED_PERCENT = 1_000_000  # figures are read straight into the ten-thousandths that are stored
_PERCENT_ROUNDING = 110  # 0.011%
_TOO_SMALL, _TOO_LARGE = Decimal(-TOO_LARGE), Decimal(TOO_LARGE)
_REMEMBERED = 2**15
"""Half a million rows repeat their days, prices and volumes, which are then read only once."""


def read_prices(content: bytes, today: date, tally: Tally) -> list[Bar]:
    """One security's days, oldest first."""
    return [stored.bar() for stored in read_history(content, today, tally)]


def read_history(content: bytes, today: date, tally: Tally) -> list[StoredBar]:
    """As `read_prices`, but in the form in which the days are stored."""
    by_day: defaultdict[str, list[StoredBar]] = defaultdict(list)
    latest = today.isoformat()
    for line, cells in csv_cells(content, _COLUMNS):
        tally.read += 1
        try:
            bar = _bar(cells, tally)
        except BadShape as error:
            raise BadShape(f"line {line}: {error}") from error
        if bar is None:
            tally.dropped["no closing price"] += 1
        elif bar.day > latest:
            tally.dropped["dated in the future"] += 1
        else:
            by_day[bar.day].append(bar)
    bars: list[StoredBar] = []
    for day in sorted(by_day):
        bars.append(_settle(by_day[day], bars[-1] if bars else None, by_day, tally))
    return bars


def _bar(cells: list[str], tally: Tally) -> StoredBar | None:
    day = _day(cells[0])
    open_, high, low, close = _price(cells[1]), _price(cells[2]), _price(cells[3]), _price(cells[4])
    percent, volume = _percent(cells[5]), _volume(cells[6])
    turnover = ten_thousandths(_number(cells[7]))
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
    return StoredBar(day, close, None, percent, open_, high, low, turnover or None, volume)


@lru_cache(_REMEMBERED)
def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError as error:
        raise BadShape(f"{text!r} is not a date like 2026-08-21") from error


@lru_cache(_REMEMBERED)
def _price(text: str) -> int | None:
    price = ten_thousandths(_number(text))
    return price if price and price > 0 else None


@lru_cache(_REMEMBERED)
def _percent(text: str) -> int | None:
    percent = ten_thousandths(_number(text))
    return None if percent is None or percent <= -_HUNDRED_PERCENT else percent


@lru_cache(_REMEMBERED)
def _volume(text: str) -> int | None:
    number = _number(text)
    return None if number is None else int(number)


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text or "nan")
    except InvalidOperation as error:
        raise BadShape(f"{text!r} is not a plain number like 1234.5") from error
    if not number.is_finite():
        return None
    if not _TOO_SMALL < number < _TOO_LARGE:
        raise BadShape(f"{text!r} is too large")
    return number


def _settle(
    rivals: list[StoredBar],
    before: StoredBar | None,
    by_day: dict[str, list[StoredBar]],
    tally: Tally,
) -> StoredBar:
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
    if _is_change(percent, before.close, bar.close):  # the usual row, and `_replace` is slow
        return StoredBar(bar.day, bar.close, before.close, *bar[3:])
    if percent == 0:
        return bar._replace(change_percent=None)  # until 2018, often a stand-in for "not known"
    dropped = (*by_day[before.day], *(rivals if len(rivals) > 1 else ()))
    if any(_is_change(percent, row.close, bar.close) for row in dropped):
        return bar._replace(change_percent=None)
    restated = two_places(Decimal(100 * bar.close) / (_HUNDRED_PERCENT + percent))
    return bar._replace(previous_close=ten_thousandths(restated))


def _is_change(percent: int, start: int, end: int) -> bool:
    return abs((end - start) * _HUNDRED_PERCENT - percent * start) <= _PERCENT_ROUNDING * start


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
