"""Trading days, settlement, and the two calendars."""

import datetime as dt
from itertools import groupby
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.calendar import Calendar
from market.holidays import days_named
from market.sambat import from_sambat, to_sambat
from messaging.replies import Card
from messaging.words import Phrase, Words
from tools.arguments import ONE_LINE, Day
from tools.context import Public
from tools.definition import Risk, tool
from tools.results import PublicRefusal, Result

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOLIDAYS_WITHIN = 45


class Closure(BaseModel):
    """An unbroken run of days with no trading, weekends included."""

    holidays: list[str]
    first_holiday: dt.date
    last_holiday: dt.date
    last_trading_day_before: dt.date
    reopens_on: dt.date
    days_closed: Annotated[int, facts.number()]

    def lines(self, words: Words) -> tuple[str, ...]:
        return (
            words.show(self.holidays),
            words("calendar.last_before", day=self.last_trading_day_before),
            words("calendar.reopens", day=self.reopens_on),
        )


class CalendarDay(Result):
    """A date in both calendars, and whether the market trades on it."""

    date: dt.date
    bikram_sambat: str
    weekday: str
    is_trading_day: bool
    holiday: str | None
    hours: str
    previous_trading_day: dt.date
    next_trading_day: dt.date
    settles_on: Annotated[dt.date | None, facts.day("settlement")]
    """For a trade on this day."""
    coming_holidays: dict[str, str]
    warnings: list[str]
    holidays_known_up_to: dt.date | None = None
    """A later day that is given as a trading day may yet be a holiday."""
    closures: list[Closure] = Field([])
    """For the holiday that was asked for by name."""
    dates_in_both_calendars: list[str] = Field([])
    hours_are_in: str = "Nepal time"

    def card(self, words: Words) -> Card:
        if self.settles_on:
            lines = [
                words("calendar.trades", hours=words("common.time", time=self.hours)),
                words("calendar.settles", day=self.settles_on),
            ]
        else:
            lines = [
                words("calendar.holiday", name=self.holiday)
                if self.holiday
                else words("calendar.weekend")
            ]
        if not any(closure.reopens_on == self.next_trading_day for closure in self.closures):
            lines.append(words("calendar.next", day=self.next_trading_day))
        lines += (line for closure in self.closures for line in ("", *closure.lines(words)))
        if self.coming_holidays and not self.closures:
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
    holiday: Annotated[
        str,
        Field(
            min_length=1,
            max_length=60,
            pattern=ONE_LINE,
            description="A holiday's name, such as Dashain or Tihar, in either script",
        ),
    ]
    | None = None,
) -> CalendarDay:
    """One day in both calendars: whether NEPSE trades, when a trade settles, and holidays to come.

    Use it to convert a date to or from Bikram Sambat, which you must never do yourself, for trading
    days and settlement, and for when the market closes and reopens around a named holiday. Do not
    use it for whether the market is open right now. It needs a date in one calendar, a holiday, or
    nothing for today. Baisakh is month 1 and Chaitra is month 12.
    """
    calendar = (await context.exchange.board()).calendar
    closures = _closures(calendar, holiday, context.today) if holiday else []
    try:
        converted = from_sambat(*map(int, bikram_sambat.split("-"))) if bikram_sambat else None
        day = converted or date or (closures[0].first_holiday if closures else context.today)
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
    warnings = [context.words("calendar.no_list")] if unlisted else []
    if closures and closures[-1].reopens_on <= context.today:
        warnings.append(context.words("calendar.passed"))
    previous, last_year = calendar.previous_trading_day(day), max(calendar.holidays, default=None)
    mentioned = {day, previous, following, *[settles] * trades}
    mentioned |= {d for closure in closures for _, d in closure if isinstance(d, dt.date)}
    return CalendarDay(
        date=day,
        bikram_sambat=sambat,
        weekday=_WEEKDAYS[day.weekday()],
        is_trading_day=trades,
        holiday=calendar.holiday(day),
        hours=f"{calendar.opens_at(day):%H:%M}–{calendar.closes_at(day):%H:%M}",
        previous_trading_day=previous,
        next_trading_day=following,
        settles_on=settles if trades else None,
        coming_holidays={str(d): name for d in ahead if (name := calendar.holiday(d))},
        warnings=warnings,
        holidays_known_up_to=dt.date(last_year.year, 12, 31) if last_year else None,
        closures=closures,
        dates_in_both_calendars=[context.words.show(one) for one in sorted(mentioned)],
    )


def _closures(calendar: Calendar, name: str, today: dt.date) -> list[Closure]:
    listed = calendar.all_holidays()
    days = days_named(name, listed, today)
    if not days:
        code = "unknown_holiday" if calendar.knows_holidays_of(today) else "no_holiday_list"
        raise PublicRefusal(code, asked=name)
    closures = []
    for reopens, run in groupby(days, calendar.next_trading_day):
        holidays = list(run)
        before = calendar.previous_trading_day(holidays[0])
        closures.append(
            Closure(
                holidays=list(dict.fromkeys(listed[day] for day in holidays)),
                first_holiday=holidays[0],
                last_holiday=holidays[-1],
                last_trading_day_before=before,
                reopens_on=reopens,
                days_closed=(reopens - before).days - 1,
            )
        )
    return closures
