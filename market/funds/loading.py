"""Loads NAVs into the store, from saved files or from the data sets."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

from config.clock import Clock, nepal_day
from market.board import Board
from market.datasets.download import OpenData
from market.datasets.reading import Tally
from market.funds import nav_files, navs
from market.sync import saved_board
from store.database import Database
from store.scopes import MARKET

_Navs = TypeVar("_Navs")

OPEN_ENDED_FILE = "market/omf.json"
_HISTORY = "closed_end_history_"


class NavLoader:
    """Stores each kind of file of NAVs, and counts the rows that were new or different."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def files_in(
        self, folder: Path
    ) -> Iterator[tuple[Path, str, Callable[[bytes, Tally], Awaitable[int]]]]:
        """Those in the folder or in its `funds/`, each with the name of what it holds."""
        for within in (folder, folder / "funds"):
            for name, kind, load in (
                ("closed_end_nav.json", "closed-end NAVs", self.closed_end),
                ("open_ended_nav_history.csv", "open-ended NAVs", self.open_ended_history),
                ("omf.json", "open-ended NAVs", self.open_ended),
            ):
                if (within / name).is_file():
                    yield within / name, kind, load
            for path in sorted(within.glob(f"{_HISTORY}?*.json")):
                symbol = path.stem.removeprefix(_HISTORY).upper()
                yield path, "closed-end NAVs", partial(self.closed_end_history, symbol)

    def fetches(
        self, open_data: OpenData, board: Board
    ) -> dict[str, Callable[[], Awaitable[None]]]:
        """The work of each source's sync job, by the source's name."""

        async def closed_end() -> None:
            await self.closed_end(await open_data.closed_end_navs(), Tally())

        async def open_ended() -> None:
            await self.open_ended(await open_data.notices(OPEN_ENDED_FILE), Tally())
            await saved_board.load_open_ended(self._database, board)

        return {navs.CLOSED_END: closed_end, navs.OPEN_ENDED: open_ended}

    async def closed_end(self, content: bytes, tally: Tally) -> int:
        found = await self._read(nav_files.read_closed_end, content, tally)
        async with self._database.write(MARKET) as tx:
            return await navs.save_closed_end(tx, found)

    async def closed_end_history(self, symbol: str, content: bytes, tally: Tally) -> int:
        found = await self._read(nav_files.read_closed_end_history, content, tally)
        async with self._database.write(MARKET) as tx:
            return await navs.save_closed_end(tx, {symbol: found})

    async def open_ended(self, content: bytes, tally: Tally) -> int:
        found = await self._read(nav_files.read_open_ended, content, tally)
        async with self._database.write(MARKET) as tx:
            return await navs.save_open_ended(tx, found, "yonepse")

    async def open_ended_history(self, content: bytes, tally: Tally) -> int:
        found = await self._read(nav_files.read_open_ended_history, content, tally)
        async with self._database.write(MARKET) as tx:
            return await navs.save_open_ended(tx, found, "yonepse")

    async def _read(
        self, reader: Callable[[bytes, date, Tally], _Navs], content: bytes, tally: Tally
    ) -> _Navs:
        return await asyncio.to_thread(reader, content, nepal_day(self._clock()), tally)
