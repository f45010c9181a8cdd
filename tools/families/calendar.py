"""Trading days, settlement, and the two calendars."""

import datetime as dt
from typing import Annotated

from pydantic import Field

from market.sambat import from_sambat, to_sambat
from messaging.replies import Card
from messaging.words import Phrase, Words
from tools.arguments import Day
from tools.context import Public
from tools.definition import Risk, tool
from tools.results import PublicRefusal, Result

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOLIDAYS_WITHIN = 45


class CalendarDay(Result):
    date: dt.date
    bikram_sambat: str
    weekday: str
    is_trading_day: bool
    holiday: str | None
    hours: str
    previous_trading_day: dt.date
    next_trading_day: dt.date
    settles_on: dt.date | None
    """For a trade on this day."""
    coming_holidays: dict[str, str]
    warnings: list[str]

    def card(self, words: Words) -> Card:
        if self.settles_on:
            lines = [
                words("calendar.trades", hours=self.hours),
                words("calendar.settles", day=self.settles_on),
            ]
        else:
            lines = [
                words("calendar.holiday", name=self.holiday)
                if self.holiday
                else words("calendar.weekend")
            ]
        lines.append(words("calendar.next", day=self.next_trading_day))
        if self.coming_holidays:
            lines += ("", words("calendar.coming"))
            lines += (
                f"{words.show(dt.date.fromisoformat(day))}: {name}"
                for day, name in self.coming_holidays.items()
            )
        title = words.show([Phrase(f"weekdays.{self.weekday}"), self.date])
        return Card(title=title, lines=(*lines, *self.warnings))


@tool(Risk.LOW)
async def get_calendar(
    context: Public,
    date: Day | None = None,
    bikram_sambat: Annotated[
        str, Field(pattern=r"^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}$", description="Such as 2083-09-10")
    ]
    | None = None,
) -> CalendarDay:
    """One day in both calendars: whether NEPSE trades, when a trade settles, and holidays to come.

    Use it to convert a date to or from Bikram Sambat, which you must never do yourself, and for
    trading days and settlement. Do not use it for whether the market is open right now. It needs a
    date in one calendar, or nothing for today. Baisakh is month 1 and Chaitra is month 12.
    """
    calendar = (await context.exchange.board()).calendar
    try:
        converted = from_sambat(*map(int, bikram_sambat.split("-"))) if bikram_sambat else None
        day = converted or date or context.today
        sambat = "{}-{:02}-{:02}".format(*to_sambat(day))
    except ValueError as error:
        raise PublicRefusal("bad_date", typed=bikram_sambat or str(date)) from error
    if date and date != day:
        raise PublicRefusal("two_dates", first=date, second=day)
    trades, ahead = (
        calendar.is_trading_day(day),
        (day + dt.timedelta(n + 1) for n in range(_HOLIDAYS_WITHIN)),
    )
    settles, following = calendar.settlement_day(day), calendar.next_trading_day(day)
    unlisted = not (calendar.knows_holidays_of(day) and calendar.knows_holidays_of(settles))
    return CalendarDay(
        date=day,
        bikram_sambat=sambat,
        weekday=_WEEKDAYS[day.weekday()],
        is_trading_day=trades,
        holiday=calendar.holiday(day),
        hours=f"{calendar.opens_at(day):%H:%M}–{calendar.closes_at(day):%H:%M}",
        previous_trading_day=calendar.previous_trading_day(day),
        next_trading_day=following,
        settles_on=settles if trades else None,
        coming_holidays={str(d): name for d in ahead if (name := calendar.holiday(d))},
        warnings=[context.words("calendar.no_list")] if unlisted else [],
    )
