"""Fetches all that is not on the board: histories, missed days, companies and announcements.

Each piece is a `SyncJob` whose outcome is stored under its name. So an answer, the running bot and
`market sync` can all ask for the same piece, and whichever comes first does it for the others.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from config.clock import Clock, nepal_day
from market.board import Board
from market.companies import announcements, profiles
from market.datasets.download import (
    COMING_OFFERINGS,
    DIVIDENDS,
    PAST_OFFERINGS,
    SECURITIES,
    OpenData,
)
from market.datasets.reading import BadShape, Tally
from market.feeds import demo_notices
from market.feeds.demo import DemoFeed
from market.feeds.protocol import Feed, FeedError
from market.prices import daily_bars
from market.symbols.indices import INDICES, Index
from market.sync import company_data, saved_board, sources
from market.sync.refresher import COMPANY_LIST, LISTS, Refresher
from market.values import Security, Source
from store.database import Database
from store.scopes import MARKET

if TYPE_CHECKING:
    from market.datasets.loading import Load, Loader

_FOR_GOOD = timedelta(days=36500)
_NOTICES_CHANGE_WITHIN = timedelta(hours=6)
_HALF_A_DAY = timedelta(hours=12)
_REPORTS_CHANGE_WITHIN = timedelta(days=7)


@dataclass(frozen=True)
class SyncJob:
    """One named piece of fetching, and how long its result stays fresh."""

    name: str
    life: timedelta
    """How long its result is good for."""
    work: Callable[[], Awaitable[None]]


def _jobs_of(works: dict[str, Callable[[], Awaitable[None]]]) -> list[SyncJob]:
    return [SyncJob(name, _NOTICES_CHANGE_WITHIN, work) for name, work in works.items()]


class Backfill:
    """Builds the sync jobs, and runs those that are due."""

    def __init__(
        self,
        database: Database,
        refresher: Refresher,
        feed: Feed,
        open_data: OpenData | None,
        clock: Clock,
    ) -> None:
        self._database = database
        self._refresher = refresher
        self._board: Board = refresher.board
        self._feed = feed
        self._open_data = open_data
        self._clock = clock
        self._company_data = company_data.CompanyData(database, clock)
        self._source: Source = "nepse" if open_data else "demo"

    async def run(self, job: SyncJob) -> None:
        """Runs the job if it is due. A failure is recorded, not raised."""
        health = await sources.health_of(self._database, job.name)
        if not health.is_due(self._clock(), job.life):
            return
        failure = None
        try:
            await job.work()
        except FeedError as error:
            failure = error
        except BadShape as error:
            failure = FeedError(f"its file has changed shape: {error}")
        await sources.record(self._database, job.name, self._clock(), failure)

    async def upkeep(self) -> list[SyncJob]:
        """The jobs that keep a running bot's data complete, most urgent first."""
        gaps = await self.gaps()
        shares = [
            s for s, _ in self._board.quoted() if s.instrument == "equity" and s.status == "active"
        ]
        return [
            self.disclosures(),
            *self.notices(),
            *(self.history(index) for index in INDICES.values() if gaps),
            *(SyncJob(f"day {day}", _FOR_GOOD, partial(self._fetch_day, day)) for day in gaps),
            *(self.company(security, _REPORTS_CHANGE_WITHIN) for security in shares),
            *await self._index_archive(),
        ]

    async def everything(self) -> list[SyncJob]:
        for manifest in (await self._index_archive())[:1]:  # it says which months there are
            await self.run(manifest)
        listed = [s for s in self._board.securities.values() if s.status != "delisted"]
        histories = [*map(self.history, INDICES.values()), *map(self.history, listed)]
        return list({job.name: job for job in (*await self.upkeep(), *histories)}.values())

    async def gaps(self) -> list[date]:
        calendar = self._board.calendar
        last = calendar.session_before_latest(self._clock())
        return await daily_bars.gaps(self._database, calendar, last)

    def company(self, security: Security, life: timedelta = _HALF_A_DAY) -> SyncJob:
        return SyncJob(f"company {security.symbol}", life, partial(self._fetch_company, security))

    def history(self, of: Security | Index) -> SyncJob:
        return SyncJob(f"history {of.symbol}", _HALF_A_DAY, partial(self._fetch_history, of))

    def disclosures(self) -> SyncJob:
        return SyncJob("disclosures", timedelta(minutes=15), self._fetch_disclosures)

    def company_list(self) -> list[SyncJob]:
        """The open data set's copy of NEPSE's list. The demo market has none."""
        open_data = self._open_data
        if open_data is None:
            return []

        async def work() -> None:
            content, tally = await open_data.notices(SECURITIES), Tally()
            await self._loader().securities(content, tally)
            if not tally.read:
                raise FeedError("the company list is empty")
            await saved_board.load_board(self._database, self._board)

        return [SyncJob(COMPANY_LIST, LISTS, work)]

    def notices(self) -> list[SyncJob]:
        from market.funds.loading import NavLoader

        open_data, loader = self._open_data, self._loader()
        if open_data is None:
            made_up = demo_notices.fetches(self._database, self._board, self._clock)
            made_up[company_data.REPORTS] = self._store_demo_reports
            return _jobs_of(made_up) if isinstance(self._feed, DemoFeed) else []

        def job(name: str, load: "Load", *paths: str) -> SyncJob:
            async def work() -> None:
                for path in paths:
                    await load(await open_data.notices(path), Tally())

            return SyncJob(name, _NOTICES_CHANGE_WITHIN, work)

        reports = partial(self._company_data.fetch_reports, open_data)
        return [
            job("dividends", loader.dividends, DIVIDENDS),
            job("offerings", loader.offerings, COMING_OFFERINGS, PAST_OFFERINGS),
            SyncJob(company_data.REPORTS, timedelta(days=1), reports),
            *_jobs_of(NavLoader(self._database, self._clock).fetches(open_data, self._board)),
        ]

    def _loader(self) -> "Loader":
        from market.datasets.loading import Loader  # slow, and most answers load no data set

        return Loader(self._database, self._clock)

    async def _index_archive(self) -> list[SyncJob]:
        """Its manifest, and then each month that is still missing."""
        open_data, data = self._open_data, self._company_data
        if open_data is None:
            return []
        manifest = partial(data.fetch_index_manifest, open_data)
        fetch = partial(data.fetch_index_month, open_data)
        months = await data.missing_index_months()
        return [
            SyncJob(company_data.INDEX_ARCHIVE, timedelta(days=1), manifest),
            *(SyncJob(f"index_month {m}", _FOR_GOOD, partial(fetch, m)) for m in months),
        ]

    async def _fetch_company(self, security: Security) -> None:
        profile, quote = await self._feed.company(security)
        known = self._board.quotes.get(security.symbol)
        # The day's list says more than this reply does, so its quote stays while it is good.
        if quote and (
            known is None
            or known.bar.day < quote.bar.day
            or (known.live_at and self._board.stamp(known, self._clock()).stale)
        ):
            await self._refresher.post([quote])
        async with self._database.write(MARKET) as tx:
            await profiles.save(tx, security.symbol, profile)

    async def _store_demo_reports(self) -> None:
        """Stands in for the data set of all companies' reports."""
        for security in await self._feed.securities():
            if security.instrument == "equity":
                await self._fetch_company(security)

    async def _fetch_disclosures(self) -> None:
        news, today = await self._feed.disclosures(), nepal_day(self._clock())
        async with self._database.write(MARKET) as tx:
            await announcements.save_disclosures(tx, news, today)
            await sources.is_as_of(tx, "disclosures", today)

    async def _fetch_day(self, day: date) -> None:
        closes = await self._feed.closes(day)
        async with self._database.write(MARKET) as tx:
            await daily_bars.save(tx, closes.items())
            await daily_bars.mark_whole(tx, day)

    async def _fetch_history(self, of: Security | Index) -> None:
        """The data set goes back decades but runs late. The feed's one year covers the rest."""
        failure = None
        if self._open_data and isinstance(of, Security):
            try:
                if content := await self._open_data.prices(of.symbol):
                    await self._loader().prices(of.symbol, content, Tally())
            except (FeedError, BadShape) as error:
                failure = error
        try:
            await self._fetch_recent(of)
        finally:
            await saved_board.load_quote(self._database, self._board, of.symbol)
        if failure:
            raise failure

    async def _fetch_recent(self, of: Security | Index) -> None:
        name, today = f"history {of.symbol}", nepal_day(self._clock())
        reaches = (await sources.health_of(self._database, name)).as_of
        if reaches and reaches >= self._board.calendar.session_before_latest(self._clock()):
            return
        if not self._refresher.is_answering():
            raise FeedError("NEPSE cannot be reached")
        running = self._board.state(self._clock()) != "closed"
        last = today - timedelta(days=running)  # a row for a running session is not a close
        if bars := [bar for bar in await self._feed.history(of) if bar.day <= last]:
            async with self._database.write(MARKET) as tx:
                await saved_board.save_days(tx, of.symbol, bars, self._source)
                await sources.is_as_of(tx, name, bars[-1].day)
