"""Finds the days on which the exchange restated a price, and adjusts the days before them.

After a book close, NEPSE measures the day's change from a restated previous close. The ratio of
that to the real previous close is the factor. Two things spoil this in the open data set: a missing
day looks like a small restatement, and before 2018 and around the end of 2019 its changes were not
restated at all. So the dividend records serve as a second witness.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from market.announcements import Dividend
from market.calendar import Calendar
from market.figures import Bar, Instrument
from market.rules import in_force

NEARBY = timedelta(days=20)
"""How far a recorded book close can be from the day that the price was restated."""
_LONG_GAP = timedelta(days=10)
# The data set lacks the trading day before each of these, for every security.
_AFTER_A_MISSING_DAY = (date(2018, 9, 25), date(2020, 6, 29))

# A factor counts if it is below one of these. The less else there is to go on, the lower.
_WITH_A_DIVIDEND = Decimal("0.9995")
_ON_THE_NEXT_DAY = Decimal("0.99")
_AFTER_A_GAP = Decimal("0.93")
_FOR_A_FUND = Decimal("0.91")  # only cash of over a tenth of its price restates one


class Restatement(NamedTuple):
    day: date
    factor: Decimal


def find(
    bars: Sequence[Bar],
    dividends: Sequence[Dividend],
    instrument: Instrument | None,
    calendar: Calendar,
) -> list[Restatement]:
    if instrument == "debenture":
        return []
    bonuses = {d.book_close: d.bonus_percent for d in dividends if d.book_close and d.bonus_percent}
    steps = list(pairwise(bars))
    ratios = [(bar.previous_close or before.close) / before.close for before, bar in steps]
    found = {}
    for position, ((before, bar), ratio) in enumerate(zip(steps, ratios, strict=True)):
        if ratio >= _WITH_A_DIVIDEND or bar.day - before.day > _LONG_GAP:
            continue
        if any(before.day < day <= bar.day for day in bonuses):
            found[bar.day] = ratio
            continue
        undone = any(
            abs(ratio * after - 1) < Decimal("0.002") for after in ratios[position + 1 :][:1]
        )
        if not undone and ratio < _threshold(before, bar, instrument, calendar):
            found[bar.day] = ratio

    seen = dict(found)
    for book_close, percent in bonuses.items():
        factor = 1 / (1 + percent / 100)
        if any(abs(day - book_close) <= NEARBY for day in seen):
            continue
        for before, bar in steps:
            if before.day < book_close <= bar.day:
                found[bar.day] = found.get(bar.day, Decimal(1)) * factor
    return [Restatement(day, found[day]) for day in sorted(found)]


def _threshold(before: Bar, bar: Bar, instrument: Instrument | None, calendar: Calendar) -> Decimal:
    if bar.day in _AFTER_A_MISSING_DAY:
        return Decimal("0.8")
    if instrument == "mutual_fund":
        return _FOR_A_FUND
    return _ON_THE_NEXT_DAY if calendar.next_trading_day(before.day) >= bar.day else _AFTER_A_GAP


@dataclass(frozen=True)
class Adjusted:
    """A day as printed, with the factor that makes it comparable to the last day of its series."""

    bar: Bar
    factor: Decimal

    @property
    def close(self) -> Decimal:
        return self.bar.close * self.factor


def adjust(bars: Sequence[Bar], restatements: Sequence[Restatement]) -> list[Adjusted]:
    factors, factor, adjusted = dict(restatements), Decimal(1), []
    for bar in reversed(bars):
        adjusted.append(Adjusted(bar, factor))
        factor *= factors.get(bar.day, 1)
    return adjusted[::-1]


def unexplained_falls(days: Sequence[Adjusted], calendar: Calendar) -> list[date]:
    """Falls beyond the daily limit. Each is a hidden restatement, or an error in the data."""
    return [
        day.bar.day
        for before, day in pairwise(days)
        if 100 * (1 - day.close / before.close)
        > in_force(calendar.rules.daily_limit, day.bar.day).percent + 2
    ]
