"""Loads a data set's files into the store, each whole or not at all."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeAlias, TypeVar

from config.clock import Clock, nepal_day
from config.problems import OperatorError
from market.companies.dividends import save as save_dividends
from market.datasets.issue_lists import LISTS, read_issues
from market.datasets.notices import gathered_on, read_dividends, read_offerings
from market.datasets.prices import read_history, read_indices
from market.datasets.reading import BadShape, Tally, json_rows
from market.feeds.nepse_replies import Holiday, Listing
from market.floorsheet import importing as floorsheet
from market.funds.loading import NavLoader
from market.prices import daily_bars
from market.prices.stored_bar import StoredBar
from market.sync import saved_board, sources
from market.sync.company_data import CompanyData
from market.values import Security
from store import tables
from store.database import Database
from store.scopes import MARKET
from store.upsert import upsert

Load: TypeAlias = Callable[[bytes, Tally], Awaitable[int]]
"""Stores a file's content, and counts the rows that were new or different."""

_Item = TypeVar("_Item")
_PRICE_DAYS = "price days"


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
            found.append((path, _PRICE_DAYS, partial(self.prices, _symbol_of(path))))
        found += NavLoader(self._database, self._clock).files_in(folder)
        found += floorsheet.files_in(folder, self._database, nepal_day(self._clock()))
        if not found:
            names = ", ".join(path.name for path, _, _ in known)
            raise OperatorError(
                f"{folder} holds none of {names}, issues/ipo.csv or prices/SYMBOL.csv."
            )
        return found

    async def load_files(self, files: Iterable[tuple[Path, str, Load]]) -> None:
        """As `load_file` for each in turn, but quicker."""
        for kind, of_a_kind in groupby(files, key=lambda file: file[1]):
            if kind == _PRICE_DAYS:
                await self._load_price_files(path for path, _, _ in of_a_kind)
            else:
                for file in of_a_kind:
                    await self.load_file(*file)

    async def load_file(self, path: Path, kind: str, load: Load) -> None:
        with self._tallying(path, kind) as tally:
            tally.changed = await load(await asyncio.to_thread(path.read_bytes), tally)

    async def _load_price_files(self, paths: Iterable[Path]) -> None:
        """Reads each file while the database writes the one before."""
        today = nepal_day(self._clock())

        def read(path: Path) -> tuple[list[StoredBar], Tally]:
            tally = Tally()
            return read_history(path.read_bytes(), today, tally), tally

        with ThreadPoolExecutor(max_workers=1) as reader:
            for path, reading in _one_ahead((path, reader.submit(read, path)) for path in paths):
                with self._tallying(path, _PRICE_DAYS) as tally:
                    bars, counted = await asyncio.wrap_future(reading)
                    tally.add(counted)
                    tally.changed = await self._save_history(_symbol_of(path), bars)

    @contextmanager
    def _tallying(self, path: Path, kind: str) -> Iterator[Tally]:
        """A file that cannot be read is reported, and does not stop the others."""
        tally = Tally()
        try:
            yield tally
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
        bars = await asyncio.to_thread(read_history, content, nepal_day(self._clock()), tally)
        return await self._save_history(symbol, bars)

    async def _save_history(self, symbol: str, bars: list[StoredBar]) -> int:
        if not bars:
            return 0
        last_day = date.fromisoformat(bars[-1].day)
        async with self._database.write(MARKET) as tx:
            await saved_board.add_securities(tx, [Security(symbol, symbol)])
            await sources.is_as_of(tx, f"history {symbol}", last_day)
            self._last_day = max(self._last_day, last_day)
            return await saved_board.save_history(tx, symbol, bars, "open_data")


def _symbol_of(price_file: Path) -> str:
    return price_file.stem.upper()


def _one_ahead(items: Iterable[_Item]) -> Iterator[_Item]:
    """Gives each item only once the next has been drawn."""
    held: list[_Item] = []
    for item in items:
        yield from held
        held = [item]
    yield from held
