"""Fetches a day from the feed a page at a time. Each page is stored, so a restart loses none."""

import asyncio
from collections.abc import Callable
from datetime import date

from sqlalchemy import delete, select

from market.datasets.reading import BadShape
from market.feeds.protocol import FeedError
from market.floorsheet import files
from market.floorsheet.sums import DaySums
from market.floorsheet.values import FloorsheetFeed
from store.database import Database
from store.scopes import MARKET
from store.tables.floorsheet import floorsheet_pages
from store.upsert import upsert

MOST_PAGES = 1000
"""NEPSE's busiest day had 410."""

_pages = floorsheet_pages.c


async def fetch_day(
    database: Database, feed: FloorsheetFeed, day: date, pause: float, may_go_on: Callable[[], bool]
) -> DaySums | None:
    """None if it had to stop. The caller discards the pages once it has stored the sums."""
    latest = select(_pages.number, _pages.total_pages, _pages.total_trades)
    latest = latest.where(_pages.day == day).order_by(_pages.number.desc()).limit(1)
    number, total_pages, promised = next(iter(await database.rows(latest)), (0, 1, None))
    if not number:
        await discard_pages(database)  # of an earlier day, which NEPSE no longer serves
    while number < total_pages:
        # The pause is taken here, so that other requests have NEPSE to themselves during it.
        await asyncio.sleep(pause)
        if not may_go_on():
            return None
        number += 1
        page = await feed.floorsheet_page(number)
        if page.day != day:
            raise FeedError(f"asked for the trades of {day}, NEPSE sent those of {page.day}")
        if page.total_pages > MOST_PAGES:
            raise FeedError(f"it has {page.total_pages} pages, and at most {MOST_PAGES} are read")
        if number > 1 and (page.total_pages, page.total_trades) != (total_pages, promised):
            await discard_pages(database)
            raise FeedError("the day's trades changed while they were being read")
        total_pages, promised = page.total_pages, page.total_trades
        row = {"day": day, "number": number, "total_pages": total_pages, "total_trades": promised}
        row["trades"] = await asyncio.to_thread(files.page_as_text, page.trades)
        async with database.write(MARKET) as tx:
            await upsert(tx, floorsheet_pages, [row])
    return await _summed(database, day, promised)


async def _summed(database: Database, day: date, promised: int | None) -> DaySums:
    """A trade that comes twice counts once, so a repeated page cannot stand in for a lost one."""
    pages = [
        text for (text,) in await database.rows(select(_pages.trades).where(_pages.day == day))
    ]
    try:
        sums = await files.sum_in_a_child(files.read_pages, day, pages)
        if sums.trades != promised:
            raise FeedError(f"only {sums.trades} of {promised} trades arrived")
    except (FeedError, BadShape):
        await discard_pages(database)
        raise
    return sums


async def discard_pages(database: Database) -> None:
    async with database.write(MARKET) as tx:
        await tx.execute(delete(floorsheet_pages))
