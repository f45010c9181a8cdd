"""Checks the floorsheet's sources with the bot's own readers. Nothing is stored."""

from datetime import timedelta

from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from config.clock import Clock
from config.settings import Settings
from market.calendar import Calendar
from market.datasets.reading import BadShape
from market.feeds.nepse_floorsheet import BrokersNotNamed
from market.feeds.protocol import FeedError
from market.floorsheet.archive import Archive
from market.floorsheet.freshness import last_closed_day
from market.floorsheet.values import FloorsheetFeed
from market.values import Session

_DAYS_SEARCHED = timedelta(days=14)
_USUAL_LAG = 2
"""In trading days."""
_MEND = (
    "Check this machine's network, and MITRA_NOTICES_URL if you set it. If it lasts, the source "
    "has changed: upgrade nepse-mitra, or report this line."
)


async def of_the_feed(feed: FloorsheetFeed, session: Session) -> Finding:
    brokers = f"Brokers: {len(await feed.brokers())}."
    if session.state != "closed":
        return ok(f"{brokers} The floorsheet names them only after the close.")
    try:
        page = await feed.floorsheet_page(1)
    except BrokersNotNamed:
        return warning(f"{brokers} The floorsheet does not name them.", "Try after 15:15.")
    return ok(f"{brokers} The floorsheet of {page.day} has {page.total_trades:,} trades.")


async def of_the_archive(settings: Settings, calendar: Calendar, clock: Clock) -> Findings:
    if not settings.floorsheet_days:
        yield note("MITRA_FLOORSHEET_DAYS is 0, so no floorsheet is fetched.")
        return
    archive = Archive(settings)
    try:
        yield await _newest_day(archive, calendar, clock)
    except FeedError as error:
        yield failure(f"The floorsheet archive: {error}", _MEND)
    except BadShape as error:
        yield failure(f"The floorsheet archive has changed shape: {error}", _MEND)
    finally:
        await archive.close()


async def _newest_day(archive: Archive, calendar: Calendar, clock: Clock) -> Finding:
    last = last_closed_day(calendar, clock())
    days = calendar.trading_days(last - _DAYS_SEARCHED, last)
    mend = "Wait for its publisher. Meanwhile each day comes from NEPSE, while the bot runs."
    for behind, day in enumerate(reversed(days)):
        if sums := await archive.day(day, {}):
            if behind > _USUAL_LAG:
                return warning(f"The floorsheet archive has nothing newer than {day}.", mend)
            return ok(f"The floorsheet archive reaches {day}. Trades: {sums.trades:,}.")
    return warning(f"The floorsheet archive has no day since {days[0]}.", mend)
