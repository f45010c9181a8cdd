"""yonepse's archive of floorsheets, with a file for each day since 2024."""

import asyncio
from datetime import date

from config.settings import Settings
from market.datasets.download import OpenData
from market.floorsheet import files
from market.floorsheet.sums import DaySums
from market.floorsheet.values import Broker

FIRST_DAY = date(2024, 1, 1)
BROKERS = "other/brokers.json"
_STOCK_IDS = "floor_sheet/lookups/stocks.json"
_WEBSITE = "https://shubhamnpk.github.io/yonepse/"
_REPOSITORY = "https://raw.githubusercontent.com/Shubhamnpk/yonepse/main/"


class Archive(OpenData):
    """A client of its own, so that a user's request never queues behind a 3 MB file."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # The archive is known to be in the repository. It may be too large for the website.
        self._folder = settings.notices_url.replace(_WEBSITE, _REPOSITORY)
        self._symbols: dict[int, str] = {}
        self._symbols_reach = date.min

    async def day(self, day: date, listed: dict[int, str]) -> DaySums | None:
        """None if the day is not there. `listed` has today's symbols, which outrank its own."""
        content = await self._get(f"{self._folder}/floor_sheet/daily/{day}.json")
        if content is None:
            return None
        if day > self._symbols_reach:  # a newer day may have a new listing
            if table := await self._get(f"{self._folder}/{_STOCK_IDS}"):
                self._symbols = await asyncio.to_thread(files.read_stock_ids, table)
            self._symbols_reach = day
        return await files.sum_in_a_child(files.read_archived, day, content, self._symbols | listed)

    async def brokers(self) -> list[Broker]:
        return await asyncio.to_thread(files.read_brokers_json, await self.notices(BROKERS))
