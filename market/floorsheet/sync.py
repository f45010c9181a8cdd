"""Keeps the floorsheet up to date: the latest day from the feed, and the past from the archive.

It runs beside the other market jobs and not among them, since one day takes minutes.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial

from config.clock import Clock
from config.feeds import FEEDS
from config.settings import Settings
from market.board import Board
from market.datasets.reading import BadShape
from market.feeds.protocol import Feed, FeedError
from market.floorsheet import demo, paging, storing
from market.floorsheet.archive import FIRST_DAY, Archive
from market.floorsheet.checking import check_days
from market.floorsheet.freshness import (
    BROKER_LIST,
    FROM_THE_ARCHIVE,
    FROM_THE_FEED,
    last_closed_day,
)
from market.floorsheet.sums import DaySums
from market.floorsheet.values import Broker, FloorsheetFeed
from market.sync import sources
from market.sync.single_flight import SingleFlight
from market.values import Source
from store.database import Database
from store.scopes import MARKET

_AFTER_THE_CLOSE = timedelta(minutes=15)
"""NEPSE names the brokers only once trading has ended."""
_RETRY = timedelta(minutes=10)
_BROKERS_CHANGE_WITHIN = timedelta(days=7)
_RECENT = timedelta(days=7)
"""Within this, the archive may still add a day or complete one."""
_ASK_AGAIN_IF_RECENT, _ASK_AGAIN_IF_OLD = timedelta(hours=3), timedelta(days=1)
_MOST_FAILURES = 3


class FloorsheetSync:
    """Fetches the floorsheet and the list of brokers, and deletes the days past retention."""

    def __init__(
        self, settings: Settings, database: Database, board: Board, feed: Feed | None, clock: Clock
    ) -> None:
        self._settings = settings
        self._database = database
        self._board = board
        self._clock = clock
        wanted = settings.floorsheet_days > 0
        self._demo_feed = feed if wanted and settings.market == "demo" else None
        self._feed = feed if wanted and isinstance(feed, FloorsheetFeed) else None
        self._archive = Archive(settings) if wanted and FEEDS[settings.market].open_data else None
        self._asked_at: dict[date, datetime] = {}
        """When each day was last asked of the archive."""
        self._is_kept_up = False
        self._fetches = SingleFlight()

    async def keep_up(self) -> None:
        """One round of the running bot. It takes one day of the past, to avoid a burst."""
        self._is_kept_up = True
        await self._round(most_past_days=1)

    async def fetch_all(self) -> None:
        """For `market sync`, which need not wait before it tries a failed source again."""
        await self._round(most_past_days=None, retry=timedelta(0))
        if self._demo_feed:
            await self._make_up(self._demo_feed)

    async def prepare(self, patience: float) -> None:
        """Before an answer. With no running bot to do it, this fetches the archive's last week."""
        if self._demo_feed:
            await self._fetches.join("demo", partial(self._make_up, self._demo_feed), patience)
        elif not self._is_kept_up:
            await self._fetches.join("last week", self._fetch_last_week, patience)

    async def close(self) -> None:
        await self._fetches.cancel()
        if self._archive:
            await self._archive.close()

    async def _round(self, most_past_days: int | None, retry: timedelta = _RETRY) -> None:
        await self._fetch_brokers(retry)
        await self._fetch_latest_day(retry)
        await self._fetch_past(timedelta(self._settings.floorsheet_days), most_past_days, retry)
        await storing.delete_old_days(self._database, self._settings.floorsheet_days)

    async def _fetch_last_week(self) -> None:
        await self._fetch_past(
            min(_RECENT, timedelta(self._settings.floorsheet_days)), None, _RETRY
        )
        await self._fetch_brokers(_RETRY)

    async def _fetch_brokers(self, retry: timedelta) -> None:
        async def work() -> None:
            await storing.save_brokers(self._database, await self._listed_brokers())

        health = await sources.health_of(self._database, BROKER_LIST)
        is_due = health.is_due(self._clock(), _BROKERS_CHANGE_WITHIN, retry)
        if is_due and (self._feed or self._archive):
            await self._record(BROKER_LIST, await _failure_of(work))

    async def _listed_brokers(self) -> list[Broker]:
        if self._feed:
            try:
                return await self._feed.brokers()
            except FeedError:
                if self._archive is None:
                    raise
        return await self._archive.brokers() if self._archive else []

    async def _fetch_latest_day(self, retry: timedelta) -> None:
        feed, now = self._feed, self._clock()
        known = await sources.read(self._database, ["prices", FROM_THE_FEED])
        day = known.get("prices", sources.Health()).as_of  # the last day that really traded
        health = known.get(FROM_THE_FEED, sources.Health())
        if feed is None or day is None or health.as_of == day or not self._is_closed():
            return
        too_early = now < self._board.calendar.closes_at(day) + _AFTER_THE_CLOSE
        if too_early or not health.is_due(now, timedelta(0), retry):
            return

        async def work() -> None:
            if [d.verdict for d in await check_days(self._database, day, day)] != ["whole"]:
                pause = self._settings.market_pause_seconds
                sums = await paging.fetch_day(self._database, feed, day, pause, self._is_closed)
                if sums is None:
                    return
                await self._save(sums, "nepse")
            await paging.discard_pages(self._database)
            async with self._database.write(MARKET) as tx:
                await sources.is_as_of(tx, FROM_THE_FEED, day)

        await self._record(FROM_THE_FEED, await _failure_of(work))

    def _is_closed(self) -> bool:
        return self._board.state(self._clock()) == "closed"

    async def _fetch_past(self, span: timedelta, most: int | None, retry: timedelta) -> None:
        if (archive := self._archive) is None:
            return
        health = await sources.health_of(self._database, FROM_THE_ARCHIVE)
        if not health.is_due(self._clock(), timedelta(0), retry):
            return
        days, failures = (await self._wanted_days(span))[:most], []
        for day in days:
            failure = await _failure_of(partial(self._fetch_archived, archive, day))
            self._asked_at[day] = self._clock()
            failures += [failure] if failure else []
            if len(failures) == _MOST_FAILURES:
                break
        if days:
            await self._record(FROM_THE_ARCHIVE, failures[0] if failures else None)

    async def _wanted_days(self, span: timedelta) -> list[date]:
        """Those that are missing, and recent ones that are cut short. The newest is first."""
        calendar, now = self._board.calendar, self._clock()
        last = last_closed_day(calendar, now)
        first, recent = max(FIRST_DAY, last - span + timedelta(1)), last - _RECENT

        def is_due(day: date) -> bool:
            wait = _ASK_AGAIN_IF_RECENT if day > recent else _ASK_AGAIN_IF_OLD
            return day not in self._asked_at or abs(now - self._asked_at[day]) >= wait

        stored = await storing.days_between(self._database, first, last)
        days = [day for day in calendar.trading_days(first, last) if is_due(day)]
        if unseen := [day for day in days if day in stored and day > recent]:
            for checked in await check_days(self._database, unseen[0], unseen[-1]):
                if checked.verdict == "cut_short":
                    stored.discard(checked.day)
                else:
                    self._asked_at[checked.day] = now
        return [day for day in reversed(days) if day not in stored]

    async def _fetch_archived(self, archive: Archive, day: date) -> None:
        try:
            sums = await archive.day(day, await storing.symbols_by_id(self._database))
        except BadShape as error:
            raise BadShape(f"{day}.json: {error}") from error
        if sums:
            await self._save(sums, "yonepse")
            async with self._database.write(MARKET) as tx:
                await sources.is_as_of(tx, FROM_THE_ARCHIVE, day)

    async def _make_up(self, feed: Feed) -> None:
        calendar = self._board.calendar
        last = last_closed_day(calendar, self._clock())
        span = min(demo.SPAN, timedelta(self._settings.floorsheet_days))
        days = calendar.trading_days(last - span + timedelta(1), last)
        stored = await storing.days_between(self._database, days[0], last)
        if not stored:
            await storing.save_brokers(self._database, demo.BROKERS)
        for day in reversed(days):
            if day not in stored:
                await demo.make_up_day(self._database, feed, day)

    async def _save(self, sums: DaySums, source: Source) -> None:
        with suppress(storing.FullerCopyStored):
            await storing.save_day(self._database, sums, source)

    async def _record(self, name: str, failure: FeedError | None) -> None:
        await sources.record(self._database, name, self._clock(), failure)


async def _failure_of(work: Callable[[], Awaitable[None]]) -> FeedError | None:
    try:
        await work()
    except FeedError as error:
        return error
    except BadShape as error:
        return FeedError(f"its file has changed shape: {error}")
    return None
