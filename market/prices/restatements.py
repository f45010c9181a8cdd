"""Finds the days on which the exchange restated a price, and adjusts the days before them.

After a book close, NEPSE measures the day's change from a restated previous close. The ratio of
that to the real previous close is the factor. Two things spoil this. Across missing days the ratio
also holds those days' trading, so it proves nothing unless it is more than the daily limits allow.
And before 2018 and around the end of 2019, the open data set's changes were not restated at all.
In both cases the factor comes from the dividend records.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise, zip_longest
from math import prod
from typing import NamedTuple

from market.book_close import Declared
from market.calendar import Calendar
from market.companies.announcements import Dividend
from market.prices.gaps import Gap, missing_days
from market.rules import in_force
from market.values import Bar, Instrument

NEARBY = timedelta(days=20)
"""How far a recorded book close can be from the day that the price was restated."""
_LONG_GAP = timedelta(days=10)
_ROUNDING = Decimal("0.002")

# A factor counts if it is below one of these. The less else there is to go on, the lower.
_WITH_A_DIVIDEND = Decimal("0.9995")
_WITHOUT_A_DIVIDEND = Decimal("0.99")
_FOR_A_FUND = Decimal("0.91")  # only cash of over a tenth of its price restates one


class Restatement(NamedTuple):
    """A day on which NEPSE restated the previous close, and the factor that it applied."""

    day: date
    factor: Decimal


class Review(NamedTuple):
    """What a security's prices show of its book closes."""

    restatements: list[Restatement]
    doubtful_gaps: list[Gap]
    """The price fell across each, and it is not known how much of that was a book close."""


@dataclass(frozen=True)
class _Step:
    """From one stored day to the next."""

    before: Bar
    bar: Bar
    missing: Sequence[date]

    @property
    def ratio(self) -> Decimal:
        return (self.bar.previous_close or self.before.close) / self.before.close

    @property
    def is_long(self) -> bool:
        return self.bar.day - self.before.day > _LONG_GAP

    @property
    def is_gap(self) -> bool:
        return bool(self.missing) or self.is_long

    def is_undone_by(self, following: "_Step | None") -> bool:
        """Whether the next move reverses this one, as happens after a wrong close."""
        return following is not None and abs(self.ratio * following.ratio - 1) < _ROUNDING


def find(
    bars: Sequence[Bar],
    dividends: Sequence[Dividend],
    instrument: Instrument | None,
    calendar: Calendar,
) -> list[Restatement]:
    return review(bars, dividends, instrument, calendar).restatements


def review(
    bars: Sequence[Bar],
    dividends: Sequence[Dividend],
    instrument: Instrument | None,
    calendar: Calendar,
    days_without_trades: Collection[date] = (),
) -> Review:
    if instrument == "debenture":
        return Review([], [])
    steps = [
        _Step(before, bar, missing_days(Gap(before.day, bar.day), calendar, days_without_trades))
        for before, bar in pairwise(bars)
    ]
    threshold = _FOR_A_FUND if instrument == "mutual_fund" else _WITHOUT_A_DIVIDEND
    declared = _one_for_each_book_close(dividends)
    recorded = [
        (book_close, step.bar.day, _recorded_factor(dividend, step, instrument, calendar))
        for book_close, dividend in declared.items()
        for step in steps
        if step.before.day < book_close <= step.bar.day
    ]
    shown, estimated = {}, set()
    for step, following in zip_longest(steps, steps[1:]):
        if step.ratio >= _WITH_A_DIVIDEND or step.is_long:
            continue
        expected = prod((f for _, day, f in recorded if day == step.bar.day), start=Decimal(1))
        if expected < 1 and (not step.is_gap or abs(step.ratio / expected - 1) < _ROUNDING):
            shown[step.bar.day] = step.ratio
        elif not step.is_undone_by(following) and step.ratio / expected < min(
            threshold, _lowest_by_trading(step.missing, calendar)
        ):
            shown[step.bar.day] = step.ratio
            estimated.add(step.bar.day)

    found = dict(shown)
    for book_close, day, factor in recorded:
        if factor < 1 and all(abs(seen - book_close) > NEARBY for seen in shown):
            found[day] = found.get(day, Decimal(1)) * factor
    doubtful = [
        Gap(step.before.day, step.bar.day)
        for step in steps
        if step.is_gap
        and (step.bar.day in estimated or step.ratio / found.get(step.bar.day, 1) < threshold)
    ]
    return Review([Restatement(day, found[day]) for day in sorted(found)], doubtful)


def _one_for_each_book_close(dividends: Sequence[Dividend]) -> dict[date, Dividend]:
    """Two years' dividends may share a book close. Equal ones are one that was filed twice."""
    sharing: defaultdict[date, list[Dividend]] = defaultdict(list)
    for dividend in dividends:
        if dividend.book_close:
            sharing[dividend.book_close].append(dividend)
    return {
        day: replace(
            same[0],
            bonus_percent=sum({d.bonus_percent for d in same if d.bonus_percent}, Decimal(0)),
            cash_percent=sum({d.cash_percent for d in same if d.cash_percent}, Decimal(0)),
        )
        for day, same in sharing.items()
    }


def _recorded_factor(
    dividend: Dividend, step: _Step, instrument: Instrument | None, calendar: Calendar
) -> Decimal:
    """The factor by which a recorded dividend restates the price.

    NEPSE has not always restated a price for a large cash dividend. So the cash counts only across
    a gap in the prices, and only if the price fell by at least half of it.
    """
    factor = 1 / (1 + (dividend.bonus_percent or Decimal(0)) / 100)
    if not (step.is_gap and dividend.cash_percent):
        return factor
    par, price = calendar.rules.par_of(dividend.symbol, instrument or "equity"), step.before.close
    with_cash = factor * Declared(par, dividend.cash_percent).restate(price) / price
    left = min(step.ratio, step.bar.close / price)
    restates = 0 < with_cash < factor * _WITHOUT_A_DIVIDEND
    return with_cash if restates and 2 * left < factor + with_cash else factor


def _lowest_by_trading(days: Sequence[date], calendar: Calendar) -> Decimal:
    """What is left of a price that falls by the limit on each of the days."""
    limits = (in_force(calendar.rules.daily_limit, day).percent for day in days)
    return prod((1 - limit / 100 for limit in limits), start=1 - _ROUNDING)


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
