"""The market as the tools see it: whatever is known, fetched first if it is time to."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import date, datetime, timedelta
from functools import partial
from pkgutil import resolve_name
from typing import Self

from config.clock import Clock, nepal_day
from config.feeds import FEEDS
from config.settings import Settings
from market.board import Board, Stamp
from market.companies import profiles
from market.datasets.download import OpenData
from market.feeds.attachments import AttachmentFeed
from market.feeds.protocol import Feed, FeedError
from market.floorsheet.sync import FloorsheetSync
from market.prices import daily_bars
from market.rules import Rules, load_rules
from market.symbols.indices import Index
from market.sync import sources
from market.sync.backfill import Backfill, SyncJob
from market.sync.refresher import Refresher
from market.sync.single_flight import SingleFlight
from market.values import Depth, Profile, Quote, Security, Source
from store.database import Database

PATIENCE_SECONDS = 10
"""How long an answer waits for a source before it makes do with what is known."""
_DEPTH_LIFE = timedelta(seconds=20)
_NOTICES_LIFE = timedelta(days=3)
_UPKEEP_RETRY = timedelta(minutes=30)


class Exchange:
    """The tools' access to market data. It fetches what is due before it answers."""

    def __init__(
        self,
        database: Database,
        rules: Rules,
        feed: Feed | None,
        open_data: OpenData | None,
        clock: Clock,
    ) -> None:
        self.rules = rules
        self.last_known = Board(rules)
        """The board as it stands, for what must not wait."""
        self._database = database
        self._feed = feed
        self._clock = clock
        self._refresher = Refresher(database, self.last_known, feed, clock)
        self.backfill = (
            Backfill(database, self._refresher, feed, open_data, clock) if feed else None
        )
        self._news_source: Source = "demo" if feed and not open_data else "nepse"
        self.floorsheet: FloorsheetSync | None = None
        self._fetches = SingleFlight()
        self._depths: dict[str, tuple[datetime, Depth | None]] = {}

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings, database: Database, clock: Clock
    ) -> AsyncIterator[Self]:
        rules = load_rules(settings.home)
        choice = FEEDS[settings.market]
        feed = resolve_name(choice.opener)(settings, rules, clock) if choice.opener else None
        open_data = OpenData(settings) if choice.open_data else None
        exchange = cls(database, rules, feed, open_data, clock)
        exchange.floorsheet = FloorsheetSync(settings, database, exchange.last_known, feed, clock)
        async with AsyncExitStack() as stack:
            for source in (feed, open_data):
                if source is not None:
                    stack.push_async_callback(source.close)
            stack.push_async_callback(exchange.floorsheet.close)
            stack.push_async_callback(exchange._fetches.cancel)
            await exchange.load()
            yield exchange

    async def load(self) -> None:
        """Fills the board with what is stored, which another instance may have fetched."""
        await self._refresher.load()

    @property
    def trouble(self) -> str | None:
        """Why the feed last failed, if it is failing."""
        return next((h.error for h in self._refresher.health.values() if h.error), None)

    async def refresh(self, patience: float | None = None) -> None:
        await self._fetches.join("board", self._refresher.refresh, patience)
        await self._list_companies(patience)

    async def _list_companies(self, patience: float | None) -> None:
        """From the open data set, for as long as NEPSE has not given its own list."""
        if self.backfill and self._refresher.lacks_nepses_list():
            for job in self.backfill.company_list():
                await self._do(job, patience)

    async def keep_up(self, most: int) -> None:
        """Does a few of the jobs that are due, so that the sources never see a burst."""
        await self.refresh()
        if self.backfill is None or self._refresher.cannot_store():
            return
        jobs = (
            self.backfill.notices() if self._refresher.is_down() else await self.backfill.upkeep()
        )
        health, now = await sources.read(self._database, [e.name for e in jobs]), self._clock()
        due = [
            e
            for e in jobs
            if health.get(e.name, sources.Health()).is_due(now, e.life, _UPKEEP_RETRY)
        ]
        for job in due[:most]:
            await self._do(job, None)

    async def board(self) -> Board:
        if self._refresher.is_overdue():
            await self.refresh(PATIENCE_SECONDS)
        elif not self.last_known.securities:
            await self._list_companies(PATIENCE_SECONDS)
        return self.last_known

    async def whole_day(self) -> date | None:
        """The last day for which the prices of all traded securities are known."""
        fetched = (await sources.health_of(self._database, "prices")).as_of
        return max(
            filter(None, (fetched, await daily_bars.last_whole_day(self._database))), default=None
        )

    async def quote(self, security: Security) -> Quote | None:
        """The latest quote. A security missing from the day's list is fetched by itself."""
        quote = self.last_known.quotes.get(security.symbol)
        if self.backfill and (quote is None or self.last_known.stamp(quote, self._clock()).stale):
            failed = not self._refresher.is_answering()
            if not failed:
                job = self.backfill.company(security)
                await self._do(job, PATIENCE_SECONDS)
                failed = (await sources.health_of(self._database, job.name)).error is not None
            if failed:
                await self._do(self.backfill.history(security), PATIENCE_SECONDS)
        return self.last_known.quotes.get(security.symbol)

    async def profile(self, security: Security) -> Profile:
        if self.backfill and self._refresher.is_answering():
            await self._do(self.backfill.company(security), PATIENCE_SECONDS)
        return await profiles.read(self._database, security.symbol)

    async def depth(self, security: Security) -> Depth | None:
        """The current market depth, only while the market is open."""
        feed, now = self._feed, self._clock()
        if feed is None or self._refresher.is_down() or self.last_known.state(now) != "open":
            return None

        async def fetch() -> None:
            depth = None
            with suppress(FeedError):
                depth = await self._fetch_depth(security)
            self._depths[security.symbol] = self._clock(), depth

        if self._fresh_depth(security) is None:
            await self._fetches.join(f"depth {security.symbol}", fetch, PATIENCE_SECONDS / 2)
        fresh = self._fresh_depth(security)
        return fresh[1] if fresh else None

    async def _fetch_depth(self, security: Security) -> Depth | None:
        return await self._feed.depth(security) if self._feed else None

    def _fresh_depth(self, security: Security) -> tuple[datetime, Depth | None] | None:
        known = self._depths.get(security.symbol)
        return known if known and abs(self._clock() - known[0]) < _DEPTH_LIFE else None

    async def fetch_history(self, of: Security | Index) -> None:
        """Fetches a security's past prices at first use, and again if days were missed."""
        if self.backfill:
            missed = bool(await self.backfill.gaps())
            health = await sources.health_of(self._database, f"history {of.symbol}")
            if missed or health.as_of is None or health.error:
                await self._do(self.backfill.history(of), PATIENCE_SECONDS)

    async def fetch_announcements(self, *names: str) -> None:
        if self.backfill:
            jobs = [self.backfill.disclosures(), *self.backfill.notices()]
            await asyncio.gather(*(self._do(e, PATIENCE_SECONDS) for e in jobs if e.name in names))

    async def attachment(self, path: str) -> bytes:
        """A disclosure's file. Raises `TooLarge` or `FeedError`."""
        if not isinstance(self._feed, AttachmentFeed):
            raise FeedError("the feed has no files")
        return await self._feed.attachment(path)

    async def stamp_of(self, name: str) -> Stamp | None:
        """The age and source of the dividends, offerings or disclosures. None if never read."""
        health = await sources.health_of(self._database, name)
        if health.as_of is None:
            return None
        age = nepal_day(self._clock()) - health.as_of
        from_the_feed = name == "disclosures" or self._news_source == "demo"
        source: Source = self._news_source if from_the_feed else "yonepse"
        stale = age > _NOTICES_LIFE or health.error is not None
        return Stamp(health.as_of, None, source, stale, age, of_prices=False)

    async def run_job(self, job: SyncJob) -> None:
        """Runs it if it is due, or waits for it if it is running."""
        await self._do(job, None)

    async def _do(self, job: SyncJob, patience: float | None) -> None:
        if self.backfill:
            await self._fetches.join(job.name, partial(self.backfill.run, job), patience)
