"""Stores companies' financial reports and the archive of the indices, from files or fetched."""

import asyncio
from datetime import date, timedelta
from itertools import islice

from sqlalchemy import select

from config.clock import Clock, nepal_day
from market.board import Stamp
from market.companies import reports
from market.datasets import financials, index_archive
from market.datasets.download import OpenData
from market.datasets.reading import Tally
from market.prices import daily_bars
from market.sync import sources
from store.database import Database
from store.scopes import MARKET
from store.tables import index_months, prices
from store.upsert import insert_missing, upsert

REPORTS, INDEX_ARCHIVE = "reports", "index_archive"
"""Their names among the sources."""

FRESH_FOR = timedelta(days=14)
_COMPANIES_IN_A_WRITE = 10
"""So that the whole market's reports do not hold the write lock at once."""


async def stamp_of(database: Database, name: str, today: date) -> Stamp | None:
    """The age of the reports or of the archive. None if it was never read."""
    health = await sources.health_of(database, name)
    if health.as_of is None:
        return None
    age = today - health.as_of
    stale = age > FRESH_FOR or health.error is not None
    return Stamp(health.as_of, None, "yonepse", stale, age, of_prices=False)


class CompanyData:
    """Loads the files of reports and of past indices, and fetches them from the open data set."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def load_reports(self, content: bytes, tally: Tally) -> int:
        today = nepal_day(self._clock())
        filed = await asyncio.to_thread(financials.read_financials, content, today, tally)
        changed, companies = 0, iter(filed.items())
        while batch := dict(islice(companies, _COMPANIES_IN_A_WRITE)):
            async with self._database.write(MARKET) as tx:
                changed += await reports.save(tx, batch)
        days = (report.filed_on for each in filed.values() for report in each)
        newest = max((day for day in days if day and day <= today), default=None)
        await self._is_as_of(REPORTS, newest)
        return changed

    async def fetch_reports(self, open_data: OpenData) -> None:
        checked = financials.checked_on(await open_data.notices(financials.FINANCIALS_CHECKED))
        await self.load_reports(await open_data.notices(financials.FINANCIALS), Tally())
        await self._is_as_of(REPORTS, min(checked, nepal_day(self._clock())))

    async def load_index_month(self, content: bytes, tally: Tally) -> int:
        """Adds only days that are missing, since NEPSE's own rows say more."""
        yesterday = nepal_day(self._clock()) - timedelta(days=1)
        found = await asyncio.to_thread(index_archive.read_month, content, yesterday, tally)
        days = {bar.day for bars in found.values() for bar in bars}
        stored = select(prices.c.symbol, prices.c.day)
        stored = stored.where(prices.c.symbol.in_(found), prices.c.day.in_(days))
        async with self._database.write(MARKET) as tx:
            known = {(row.symbol, row.day) for row in await tx.execute(stored)}
            new = [(s, bar) for s in found for bar in found[s] if (s, bar.day) not in known]
            await sources.is_as_of(tx, INDEX_ARCHIVE, max(days, default=None))
            return await daily_bars.save(tx, new)

    async def fetch_index_manifest(self, open_data: OpenData) -> None:
        """Notes the months on offer. The one that is still growing waits until it has ended."""
        manifest = index_archive.read_manifest(await open_data.notices(index_archive.MANIFEST))
        ended = [month for month in manifest.months if month < f"{manifest.last_day:%Y-%m}"]
        async with self._database.write(MARKET) as tx:
            await insert_missing(tx, index_months, [{"month": m, "loaded": False} for m in ended])
            await sources.is_as_of(tx, INDEX_ARCHIVE, manifest.last_day)

    async def missing_index_months(self) -> list[str]:
        """Newest first, so that the history grows backwards without a hole."""
        query = select(index_months.c.month).where(~index_months.c.loaded)
        rows = await self._database.rows(query.order_by(index_months.c.month.desc()))
        return [row.month for row in rows]

    async def fetch_index_month(self, open_data: OpenData, month: str) -> None:
        content = await open_data.notices(index_archive.month_file(month))
        await self.load_index_month(content, Tally())
        async with self._database.write(MARKET) as tx:
            await upsert(tx, index_months, [{"month": month, "loaded": True}])

    async def _is_as_of(self, name: str, day: date | None) -> None:
        async with self._database.write(MARKET) as tx:
            await sources.is_as_of(tx, name, day)
