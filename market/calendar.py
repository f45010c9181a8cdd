"""Which days and hours the exchange trades."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from config.clock import NEPAL, nepal_day
from market.rules import Rules, in_force
from market.values import State

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Calendar:
    """Trading days, hours and settlement days, from the rules and NEPSE's holiday list."""

    rules: Rules
    holidays: Mapping[date, str]

    def is_trading_day(self, day: date) -> bool:
        week = in_force(self.rules.week, day)
        return _WEEKDAYS[day.weekday()] in week.days and self.holiday(day) is None

    def holiday(self, day: date) -> str | None:
        added = (holiday.name for holiday in self.rules.holiday if holiday.since == day)
        return next(added, self.holidays.get(day))

    def all_holidays(self) -> dict[date, str]:
        """The exchange's, and those that the rules add."""
        return {**self.holidays, **{added.since: added.name for added in self.rules.holiday}}

    def knows_holidays_of(self, day: date) -> bool:
        return any(holiday.year == day.year for holiday in self.holidays)

    def trading_days(self, first: date, last: date) -> list[date]:
        days = (first + _DAY * offset for offset in range((last - first).days + 1))
        return [day for day in days if self.is_trading_day(day)]

    def settlement_day(self, traded_on: date) -> date:
        day = traded_on
        for _ in range(in_force(self.rules.settlement, traded_on).trading_days):
            day = self.next_trading_day(day)
        return day

    def previous_trading_day(self, day: date) -> date:
        return self._step(day, -_DAY)

    def next_trading_day(self, day: date) -> date:
        return self._step(day, _DAY)

    def opens_at(self, day: date) -> datetime:
        return datetime.combine(day, in_force(self.rules.hours, day).open, NEPAL)

    def closes_at(self, day: date) -> datetime:
        return datetime.combine(day, in_force(self.rules.hours, day).close, NEPAL)

    def latest_session(self, moment: datetime) -> date:
        """The last day on which trading had begun."""
        day = nepal_day(moment)
        if self.is_trading_day(day) and moment >= self.opens_at(day):
            return day
        return self.previous_trading_day(day)

    def session_before_latest(self, moment: datetime) -> date:
        """The last day whose close is sure to be final."""
        return self.previous_trading_day(self.latest_session(moment))

    def next_session(self, moment: datetime) -> date:
        """The first day on which trading has yet to begin."""
        return self.next_trading_day(self.latest_session(moment))

    def scheduled_state(self, moment: datetime) -> State:
        day = nepal_day(moment)
        pre_open = datetime.combine(day, in_force(self.rules.hours, day).pre_open, NEPAL)
        if not self.is_trading_day(day) or not pre_open <= moment < self.closes_at(day):
            return "closed"
        return "pre_open" if moment < self.opens_at(day) else "open"

    def _step(self, day: date, step: timedelta) -> date:
        day += step
        while not self.is_trading_day(day):
            day += step
        return day
