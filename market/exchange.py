"""The market as the tools see it: whatever is known, fetched first if it is time to."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from typing import NoReturn, Self

import structlog

from config.clock import Clock
from config.settings import Settings
from market import profiles
from market.board import Board
from market.feeds.protocol import Feed, FeedError
from market.figures import Profile, Quote, Security
from market.flights import Flights
from market.refresher import AFTER_A_FAILURE, Refresher
from market.rules import Rules, load_rules
from store.database import Database

log = structlog.get_logger()

PATIENCE_SECONDS = 10
"""How long an answer waits for the feed before it makes do with the last known figures."""
_TICK_SECONDS = 5
_PROFILE_LIFE = timedelta(hours=12)


class Exchange:
    def __init__(self, database: Database, rules: Rules, feed: Feed | None, clock: Clock) -> None:
        self.rules = rules
        self._database = database
        self._feed = feed
        self._clock = clock
        self._board = Board(rules)
        self._refresher = Refresher(database, self._board, feed, clock)
        self._flights = Flights()
        self._failed_at: dict[str, datetime] = {}

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings, database: Database, clock: Clock
    ) -> AsyncIterator[Self]:
        rules = load_rules(settings.home)
        feed = _feed(settings, rules, clock)
        exchange = cls(database, rules, feed, clock)
        try:
            await exchange._refresher.load()
            yield exchange
        finally:
            await exchange._flights.cancel()
            if feed is not None:
                await feed.close()

    async def keep_fresh(self) -> NoReturn:
        while True:
            await self.refresh()
            await asyncio.sleep(_TICK_SECONDS)

    async def refresh(self, patience: float | None = None) -> None:
        await self._flights.join("board", self._refresher.refresh, patience)

    @property
    def last_known(self) -> Board:
        """The board as it stands, for what must not wait."""
        return self._board

    @property
    def trouble(self) -> str | None:
        """Why the feed last failed, if it is failing."""
        return next((h.error for h in self._refresher.health.values() if h.error), None)

    async def board(self) -> Board:
        if self._refresher.is_overdue():
            await self.refresh(PATIENCE_SECONDS)
        return self._board

    async def quote(self, security: Security) -> Quote | None:
        """The day's list holds only what traded, so any other is asked after by itself."""
        quote = self._board.quotes.get(security.symbol)
        if quote is None or self._board.stamp(quote, self._clock()).stale:
            await self.profile(security)
        return self._board.quotes.get(security.symbol)

    async def profile(self, security: Security) -> Profile:
        profile, fetched_at = await profiles.read(self._database, security.symbol)
        now, feed = self._clock(), self._feed
        failed_at = self._failed_at.get(security.symbol)
        if (
            feed is None
            or self._refresher.is_down()
            or (fetched_at and now - fetched_at < _PROFILE_LIFE)
            or (failed_at and now - failed_at < AFTER_A_FAILURE)
        ):
            return profile
        await self._flights.join(
            f"company {security.symbol}",
            lambda: self._fetch_company(feed, security),
            PATIENCE_SECONDS,
        )
        return (await profiles.read(self._database, security.symbol))[0]

    async def _fetch_company(self, feed: Feed, security: Security) -> None:
        try:
            profile, quote = await feed.company(security)
        except FeedError as error:
            log.warning("the market feed failed", source=security.symbol, reason=str(error))
            self._failed_at[security.symbol] = self._clock()
            return
        known = self._board.quotes.get(security.symbol)
        if quote and (known is None or known.bar.day < quote.bar.day or known.live_at):
            await self._refresher.post([quote])
        async with self._database.write() as tx:
            await profiles.save(tx, security.symbol, profile, self._clock())


def _feed(settings: Settings, rules: Rules, clock: Clock) -> Feed | None:
    if settings.market == "live":
        from market.feeds.nepse import NepseFeed

        return NepseFeed(settings, clock)
    if settings.market == "demo":
        from market.feeds.demo import DemoFeed

        return DemoFeed(rules, clock)
    return None
