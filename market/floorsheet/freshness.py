"""How new the stored floorsheet is, and how new it should be."""

from datetime import date, datetime, timedelta

from sqlalchemy import select

from config.clock import nepal_day
from market.board import Stamp
from market.calendar import Calendar
from market.sync import sources
from market.values import Source
from store.database import Database
from store.tables.floorsheet import floorsheet_days

FROM_THE_FEED, FROM_THE_ARCHIVE, BROKER_LIST = "floorsheet", "floorsheet_archive", "brokers"
"""Their names among the sources."""
FETCHED_WITHIN = timedelta(hours=2)
"""Of the close. Until then the previous day's floorsheet is not stale."""


def last_closed_day(calendar: Calendar, now: datetime, wait: timedelta = timedelta(0)) -> date:
    """The last trading day that closed at least `wait` ago."""
    day = calendar.latest_session(now - wait)
    return day if calendar.closes_at(day) <= now - wait else calendar.previous_trading_day(day)


def stamp(
    calendar: Calendar, now: datetime, day: date, source: Source, end: date = date.max
) -> Stamp:
    """Of figures that reach `day`. A period with an `end` in the past does not go stale."""
    stale = day < last_closed_day(calendar, now, FETCHED_WITHIN) <= end
    return Stamp(day, None, source, stale, nepal_day(now) - day, of_prices=False)


async def newest_stamp(database: Database, calendar: Calendar, now: datetime) -> Stamp | None:
    days = floorsheet_days.c
    rows = await database.rows(select(days.day, days.source).order_by(days.day.desc()).limit(1))
    return stamp(calendar, now, rows[0].day, rows[0].source) if rows else None


async def is_failing(database: Database) -> bool:
    health = await sources.read(database, [FROM_THE_FEED, FROM_THE_ARCHIVE])
    return any(source.error for source in health.values())
