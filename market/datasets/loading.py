"""Loads a data set's files into the store, each whole or not at all."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeAlias

from config.clock import Clock, nepal_day
from config.problems import OperatorError
from market.companies.dividends import save as save_dividends
from market.datasets.issue_lists import LISTS, read_issues
from market.datasets.notices import gathered_on, read_dividends, read_offerings
from market.datasets.prices import read_indices, read_prices
from market.datasets.reading import BadShape, Tally, json_rows
from market.feeds.nepse_replies import Holiday, Listing
from market.floorsheet import importing as floorsheet
from market.funds.loading import NavLoader
from market.prices import daily_bars
from market.sync import saved_board, sources
from market.sync.company_data import CompanyData
from market.values import Security
from store import tables
from store.database import Database
from store.scopes import MARKET
from store.upsert import upsert

Load: TypeAlias = Callable[[bytes, Tally], Awaitable[int]]
"""Stores a file's content, and counts the rows that were new or different."""


class Loader:
    """Loads each kind of data set file into the store."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self.problems: list[str] = []
        self._last_day = date.min

    def files_in(self, folder: Path) -> list[tuple[Path, str, Load]]:
        """Each file that can be loaded, with the name of what it holds."""
        if not folder.is_dir():
            raise OperatorError(f"{folder} is not a folder.")
        companies = CompanyData(self._database, self._clock)
        known: list[tuple[Path, str, Load]] = [
            (folder / "securities.json", "securities", self.securities),
            (folder / "holidays.json", "holidays", self.holidays),
            (folder / "dividends.json", "dividends", self.dividends),
            (folder / "ipos.json", "offerings", self.offerings),
            (folder / "indices.csv", "index days", self.indices),
            (folder / "financials.json", "reports", companies.load_reports),
            (folder / "company/financials.json", "reports", companies.load_reports),
        ]
        found = [entry for entry in known if entry[0].is_file()]
        for path in (within / name for within in (folder, folder / "issues") for name in LISTS):
            if path.is_file():
                found.append((path, "issues", partial(self.issues, path.name)))
        for path in sorted(folder.glob("indices/monthly/*.json")):
            found.append((path, "past index days", companies.load_index_month))
        for path in sorted(folder.glob("prices/*.[cC][sS][vV]")):
            found.append((path, "price days", partial(self.prices, path.stem.upper())))
        found += NavLoader(self._database, self._clock).files_in(folder)
        found += floorsheet.files_in(folder, self._database, nepal_day(self._clock()))
        if not found:
            names = ", ".join(path.name for path, _, _ in known)
            raise OperatorError(
                f"{folder} holds none of {names}, issues/ipo.csv or prices/SYMBOL.csv."
            )
        return found

    async def load_file(self, path: Path, kind: str, load: Load) -> None:
        """A file that cannot be read is reported, and does not stop the others."""
        tally = Tally()
        try:
            tally.changed = await load(await asyncio.to_thread(path.read_bytes), tally)
        except (BadShape, OSError) as error:
            self.problems.append(f"{path} was not loaded: {error}")
            return
        self.tallies[kind].add(tally)

    async def announce(self) -> None:
        """Lets a running bot know that the store has changed, and from when to fill it up."""
        if any(tally.changed for tally in self.tallies.values()):
            if self._last_day > date.min:
                async with self._database.write(MARKET) as tx:
                    await daily_bars.mark_whole(tx, self._last_day)
            await sources.record(self._database, "import", self._clock(), None)

    async def securities(self, content: bytes, tally: Tally) -> int:
        listings = json_rows(content, Listing)
        securities = {listing.symbol: listing.security() for listing in listings}
        tally.count(read=len(listings), kept=len(securities))
        async with self._database.write(MARKET) as tx:
            return await saved_board.save_securities(tx, securities.values())

    async def holidays(self, content: bytes, tally: Tally) -> int:
        rows = json_rows(content, Holiday)
        holidays = {row.holiday_date: row.holiday_description for row in rows}
        tally.count(read=len(rows), kept=len(holidays))
        async with self._database.write(MARKET) as tx:
            return await saved_board.save_holidays(tx, holidays)

    async def dividends(self, content: bytes, tally: Tally) -> int:
        rows = await asyncio.to_thread(read_dividends, content, tally)
        async with self._database.write(MARKET) as tx:
            await sources.is_as_of(tx, "dividends", gathered_on(content))
            return await save_dividends(tx, rows)

    async def offerings(self, content: bytes, tally: Tally) -> int:
        rows = await asyncio.to_thread(read_offerings, content, tally)
        async with self._database.write(MARKET) as tx:
            await sources.is_as_of(tx, "offerings", gathered_on(content))
            return await upsert(tx, tables.offerings, rows)

    async def issues(self, name: str, content: bytes, tally: Tally) -> int:
        rows = await asyncio.to_thread(read_issues, name, content, tally)
        async with self._database.write(MARKET) as tx:
            return await upsert(tx, tables.issue_terms, rows)

    async def indices(self, content: bytes, tally: Tally) -> int:
        indices = await asyncio.to_thread(read_indices, content, nepal_day(self._clock()), tally)
        async with self._database.write(MARKET) as tx:
            return sum(
                [await saved_board.save_days(tx, *index, "nepse") for index in indices.items()]
            )

    async def prices(self, symbol: str, content: bytes, tally: Tally) -> int:
        bars = await asyncio.to_thread(read_prices, content, nepal_day(self._clock()), tally)
        if not bars:
            return 0
        async with self._database.write(MARKET) as tx:
            await saved_board.add_securities(tx, [Security(symbol, symbol)])
            await sources.is_as_of(tx, f"history {symbol}", bars[-1].day)
            self._last_day = max(self._last_day, bars[-1].day)
            return await saved_board.save_days(tx, symbol, bars, "open_data")
