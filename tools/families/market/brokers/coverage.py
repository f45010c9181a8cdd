"""Which days an answer covers, and what is wrong with any of them."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from market.board import Stamp
from market.floorsheet import checking, freshness, storing
from messaging.words import Words
from tools.context import Public
from tools.families.market.brokers.rows import FlawedDay
from tools.periods import Period, Span
from tools.results import PublicRefusal

_DAYS_NAMED = 3
_LONGEST = dt.timedelta(days=3660)


@dataclass(frozen=True)
class Coverage:
    """The stored days of a period, and all that a reader must know before trusting them."""

    days: list[dt.date]
    missing: list[dt.date]
    """Trading days of the period that have no floorsheet."""
    unchecked: list[dt.date]
    flawed: list[FlawedDay]
    unidentified: int
    stamps: list[Stamp]
    """One for each source."""

    def warnings(self, words: Words, symbol: str | None) -> list[str]:
        named, others = self.flawed[-_DAYS_NAMED:], self.flawed[:-_DAYS_NAMED]
        lines = [_flaw(words, day, symbol) for day in named]
        for key, days in (
            ("also_flawed", [flawed.day for flawed in others]),
            ("unchecked", self.unchecked),
            ("missing", self.missing),
        ):
            if days:
                lines.append(words(f"floorsheet.{key}", days=_listed(words, days)))
        if self.unidentified:
            lines.append(words("floorsheet.unidentified", count=self.unidentified))
        return lines


async def cover(
    context: Public,
    symbol: str | None,
    start: dt.date | None,
    end: dt.date | None,
    period: Period | None,
) -> Coverage:
    """With no dates it is the latest stored day, or the `period` that ends on that day."""
    if start and end and start > end:
        raise PublicRefusal("backwards_period", start=start, end=end)
    database, calendar = context.database, context.exchange.last_known.calendar
    latest = await storing.latest_day(database, context.today)
    if latest is None:
        failing = await freshness.is_failing(database)
        raise PublicRefusal("floorsheet_failed" if failing else "no_floorsheet")
    first = start or end or latest
    if period:
        first = Span(None, None, period).first_day(latest) + dt.timedelta(days=1)
    last = min(end or context.today, context.today)
    checked = await checking.check_days(database, first, last)
    if not checked:
        oldest = await storing.first_day(database)
        raise PublicRefusal("no_floorsheet_then", first=oldest, last=latest)

    days = [each.day for each in checked]
    first = days[0] if period == "all" else max(first, last - _LONGEST)
    closed = freshness.last_closed_day(calendar, context.now)
    expected = calendar.trading_days(first, min(last if start else days[-1], closed))
    flawed = [each for each in checked if each.disagreeing]
    lacking = {}
    if symbol and flawed:
        lacking = await checking.units_missing(database, symbol, [each.day for each in flawed])
    return Coverage(
        days,
        missing=sorted(set(expected).difference(days)),
        unchecked=[each.day for each in checked if each.verdict == "unchecked"],
        flawed=[
            FlawedDay(
                day=each.day,
                verdict=each.verdict,
                securities_affected=each.disagreeing,
                units_missing=lacking.get(each.day),
            )
            for each in flawed
        ],
        unidentified=sum(each.unidentified for each in checked),
        stamps=[
            freshness.stamp(calendar, context.now, days[-1], source, end or dt.date.max)
            for source in sorted({each.source for each in checked})
        ],
    )


def _flaw(words: Words, flawed: FlawedDay, symbol: str | None) -> str:
    line = words(
        f"floorsheet.{flawed.verdict}", day=str(flawed.day), count=flawed.securities_affected
    )
    if flawed.units_missing is None or flawed.units_missing < 0:
        return line
    key = "floorsheet.units_missing" if flawed.units_missing else "floorsheet.none_missing"
    return f"{line} {words(key, symbol=symbol, units=flawed.units_missing)}"


def _listed(words: Words, days: Sequence[dt.date]) -> str:
    if len(days) <= _DAYS_NAMED:
        return ", ".join(map(str, days))
    return words("floorsheet.many_days", count=len(days), first=str(days[0]), last=str(days[-1]))
