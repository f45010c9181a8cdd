"""Cleans the open data set's daily prices, and NEPSE's index history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal, InvalidOperation

from pydantic import ValidationError

from config.problems import describe
from market.datasets.reading import BadShape, Tally, csv_rows
from market.feeds.nepse_replies import IndexDay
from market.symbols.indices import INDICES_BY_ID
from market.values import Bar, two_places

_COLUMNS = ("open", "high", "low", "close", "per_change", "traded_quantity", "traded_amount")
_FIRST_TRUE_OPEN = date(2018, 1, 1)  # before this, the column holds the previous close
_PERCENT_ROUNDING = Decimal("0.011")
_TOO_LARGE = 10**14


def read_prices(content: bytes, today: date, tally: Tally) -> list[Bar]:
    """One security's days, oldest first."""
    by_day: defaultdict[date, list[Bar]] = defaultdict(list)
    for line, row in csv_rows(content, ("published_date", *_COLUMNS)):
        tally.read += 1
        bar = _bar(line, row, tally)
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


def _bar(line: int, row: dict[str, str], tally: Tally) -> Bar | None:
    try:
        day = date.fromisoformat(row["published_date"])
    except ValueError as error:
        text = row["published_date"]
        raise BadShape(f"line {line}: {text!r} is not a date like 2026-08-21") from error
    numbers = [_number(line, row[name]) for name in _COLUMNS]
    open_, high, low, close = (n if n and n > 0 else None for n in numbers[:4])
    percent, volume, turnover = numbers[4:]
    if close is None:
        return None
    if not (open_ and high and low):
        tally.mended["open, high or low missing: left unknown"] += 1
    if (high and close > high) or (low and close < low):
        tally.mended["close outside the day's range: range widened"] += 1
        high, low = high and max(high, close), low and min(low, close)
    if percent is None or percent <= -100:
        tally.mended["change missing: left unknown"] += 1
        percent = None
    open_ = open_ if day >= _FIRST_TRUE_OPEN else None
    units = None if volume is None else int(volume)
    return Bar(day, close, None, percent, open_, high, low, turnover or None, units)


def _number(line: int, text: str) -> Decimal | None:
    try:
        number = Decimal(text or "nan")
    except InvalidOperation as error:
        raise BadShape(f"line {line}: {text!r} is not a plain number like 1234.5") from error
    if number.is_finite() and abs(number) >= _TOO_LARGE:
        raise BadShape(f"line {line}: {text!r} is too large")
    return number if number.is_finite() else None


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
    if before is None or bar.change_percent is None:
        return bar._replace(change_percent=None)
    if _measured_from(bar, [before]):
        return bar._replace(previous_close=before.close)
    if bar.change_percent == 0:
        return bar._replace(change_percent=None)  # until 2018, often a stand-in for "not known"
    if _measured_from(bar, [*by_day[before.day], *(rivals if len(rivals) > 1 else ())]):
        return bar._replace(change_percent=None)  # measured from a row that was dropped
    return bar._replace(previous_close=two_places(bar.close / (1 + bar.change_percent / 100)))


def _measured_from(bar: Bar, candidates: Sequence[Bar]) -> bool:
    return bar.change_percent is not None and any(
        abs((bar.close / other.close - 1) * 100 - bar.change_percent) <= _PERCENT_ROUNDING
        for other in candidates
    )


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
