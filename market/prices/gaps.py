"""Finds where a security's stored prices lack days on which it may have traded."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from market.calendar import Calendar
from market.prices import daily_bars
from market.values import Bar
from store.database import Database

_FEWEST_WITNESSES = 3


class Gap(NamedTuple):
    """Two neighbouring days of a security's prices, with trading days missing between them."""

    before: date
    after: date


def missing_days(gap: Gap, calendar: Calendar, accounted_for: Collection[date]) -> list[date]:
    between = calendar.trading_days(gap.before + timedelta(1), gap.after - timedelta(1))
    return [day for day in between if day not in accounted_for]


async def days_without_trades(
    database: Database, calendar: Calendar, bars: Sequence[Bar]
) -> set[date]:
    """The days that look missing from these prices, though nothing was lost.

    Either the whole day is stored and this security is not in it, or the exchange was shut on a day
    that is on no holiday list, as in every year before the bot was installed.
    """
    falls = [
        Gap(before.day, bar.day)
        for before, bar in pairwise(bars)
        if bar.previous_close and bar.previous_close < before.close
    ]
    gaps = [gap for gap in falls if missing_days(gap, calendar, ())]
    if not gaps:
        return set()
    days = await daily_bars.whole_days_between(database, gaps[0].before, gaps[-1].after)
    for gap in gaps:
        if missing := missing_days(gap, calendar, days):
            witnesses, unmoved = await daily_bars.count_unmoved(database, *gap)
            if witnesses >= _FEWEST_WITNESSES and 3 * unmoved > 2 * witnesses:
                days.update(missing)
    return days
