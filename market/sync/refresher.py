"""Fills the board from the feed for everyone, so the load on NEPSE does not grow with users."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from datetime import date, timedelta

from config.clock import Clock, nepal_day
from market.board import Board
from market.feeds.protocol import Feed, FeedError
from market.prices import daily_bars
from market.sync import saved_board, sources
from market.sync.sources import AFTER_A_FAILURE
from market.sync.unsaved import Unsaved
from market.values import Quote, Security, Session
from store.database import Database
from store.faults import fault_of
from store.scopes import MARKET

WHILE_TRADING = timedelta(seconds=30)
WHILE_CLOSED = timedelta(minutes=30)
LISTS = timedelta(hours=6)
_CLOSES_ARRIVE_WITHIN = timedelta(minutes=30)
COMPANY_LIST = "listings"
"""The name among the sources of the open data set's copy of NEPSE's list."""
_WATCHED = ("session", "prices", "indices", "securities", "holidays", "import", COMPANY_LIST)


class Refresher:
    """Polls the feed, updates the board and the store, and tracks the feed's failures."""

    def __init__(self, database: Database, board: Board, feed: Feed | None, clock: Clock) -> None:
        self._database = database
        self.board = board
        self._feed = feed
        self._clock = clock
        self.health: dict[str, sources.Health] = {}
        self._unsaved = Unsaved()
        self._storing = sources.Health()
        """Its last failure, kept here since the database could not record it."""

    async def load(self) -> None:
        health = await sources.read(self._database, _WATCHED)
        await saved_board.load_board(self._database, self.board)
        self.health = health  # last, since it tells askers that the board is up to date

    async def load_if_changed(self) -> None:
        """Loads again if another process has imported or fetched something."""
        if await sources.read(self._database, _WATCHED) != self.health:
            await self.load()

    def is_overdue(self) -> bool:
        """Whether an answer should wait for a refresh: none has run for two intervals."""
        return self._feed is not None and self._is_due("session", 2 * self._interval())

    def is_down(self) -> bool:
        return "session" in self.health and self.health["session"].error is not None

    def is_answering(self) -> bool:
        """Unlike `not is_down()`, false while the very first request still hangs."""
        return not self.is_down() and (self.board.session is not None or "session" in self.health)

    def lacks_nepses_list(self) -> bool:
        """Whether NEPSE is failing to give its first company list, and none was imported."""
        own = self.health.get("securities", sources.Health())
        if own.succeeded_at or (self.is_answering() and not own.error):
            return False
        listed = any(security.instrument for security in self.board.securities.values())
        return not listed or COMPANY_LIST in self.health

    def cannot_store(self) -> bool:
        """Whether the database has just failed a refresh, so that fetching more is of no use."""
        return not self._storing.is_due(self._clock(), AFTER_A_FAILURE)

    async def refresh(self) -> None:
        if self.cannot_store():
            return
        try:
            await self._refresh()
        except Exception as error:
            if fault_of(error):
                self._storing = sources.Health(tried_at=self._clock())
            raise

    async def _refresh(self) -> None:
        await self.load_if_changed()
        feed = self._feed
        if feed is None or not self._is_due("session", self._interval()):
            return
        try:
            session = self.board.session = await feed.session()
        except FeedError as error:
            await self._record("session", error)
            return
        await self._try("prices", lambda: self._fetch_prices(feed, session))
        await self._try("indices", lambda: self._fetch_indices(feed, session))
        if self._is_due("securities", LISTS):
            await self._try("securities", lambda: self._fetch_securities(feed))
        if self._is_due("holidays", LISTS):
            await self._try("holidays", lambda: self._fetch_holidays(feed))
        await self._record("session", None)  # last, so that askers wait for a first full round

    async def post(self, quotes: Iterable[Quote]) -> None:
        today = nepal_day(self._clock())
        quotes = map(self._not_closed_early, quotes)
        # A figure dated in the future would outrank every true one that follows it.
        self._unsaved.add_quotes(self.board.post(q for q in quotes if q.bar.day <= today))
        await self._unsaved.save(self._database)

    def _not_closed_early(self, quote: Quote) -> Quote:
        """NEPSE may call itself closed during a halt. That is no close: trading can resume."""
        session, closes_at = self.board.session, self.board.calendar.closes_at(quote.bar.day)
        if quote.live_at is None and session and max(session.as_of, self._clock()) < closes_at:
            return replace(quote, live_at=session.as_of)
        return quote

    def _interval(self) -> timedelta:
        now, board = self._clock(), self.board
        moments = (now, now - _CLOSES_ARRIVE_WITHIN)
        if board.state(now) != "closed" or "open" in map(board.calendar.scheduled_state, moments):
            return WHILE_TRADING
        failing = any(h.error for name, h in self.health.items() if name in ("prices", "indices"))
        return AFTER_A_FAILURE if failing else WHILE_CLOSED

    def _is_due(self, name: str, interval: timedelta) -> bool:
        return self.health.get(name, sources.Health()).is_due(self._clock(), interval)

    async def _try(self, name: str, fetch: Callable[[], Awaitable[None]]) -> None:
        """Runs one part of a refresh, so that its failure does not stop the other parts."""
        try:
            await fetch()
        except FeedError as error:
            await self._record(name, error)
        else:
            await self._record(name, None)

    async def _record(self, name: str, error: FeedError | None) -> None:
        await sources.record(self._database, name, self._clock(), error)
        self.health |= await sources.read(self._database, [name])

    async def _fetch_prices(self, feed: Feed, session: Session) -> None:
        traded = await feed.prices(session)
        known = self.board.securities
        new = [s for s, _ in traded if s.symbol not in known or _gains_id(known[s.symbol], s)]
        self.board.list_securities(new)
        self._unsaved.add_securities(new)
        await self.post(quote for _, quote in traded)
        day = max((quote.bar.day for _, quote in traded), default=date.max)
        if day <= nepal_day(self._clock()):
            async with self._database.write(MARKET) as tx:
                await sources.is_as_of(tx, "prices", day)
                if not any(self._not_closed_early(quote).live_at for _, quote in traded):
                    await daily_bars.mark_whole(tx, day)

    async def _fetch_indices(self, feed: Feed, session: Session) -> None:
        await self.post(await feed.indices(session))

    async def _fetch_securities(self, feed: Feed) -> None:
        securities = await feed.securities()
        self.board.list_securities(securities)
        self._unsaved.add_securities(securities)
        await self._unsaved.save(self._database)

    async def _fetch_holidays(self, feed: Feed) -> None:
        today = nepal_day(self._clock())
        for year in sorted({today.year, (today + timedelta(days=31)).year}):
            if holidays := await feed.holidays(year):
                async with self._database.write(MARKET) as tx:
                    await saved_board.replace_holidays(tx, year, holidays)
        await saved_board.load_board(self._database, self.board)


def _gains_id(known: Security, traded: Security) -> bool:
    """Whether a security known only from a price file now gets its NEPSE id."""
    return known.nepse_id is None and traded.nepse_id is not None
