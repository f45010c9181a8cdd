"""Made-up brokers and trades for the demo market. They add up to its made-up prices' totals."""

import asyncio
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import count, pairwise
from random import Random

from market.feeds.protocol import Feed
from market.floorsheet import storing
from market.floorsheet.sums import sum_day
from market.floorsheet.values import Broker, Trade
from market.prices import daily_bars
from market.values import Bar
from store.database import Database
from store.scopes import MARKET

SPAN = timedelta(days=31)
BROKERS = [
    Broker(number, f"{river} Demo Securities")
    for number, river in {
        4: "Arun", 17: "Bagmati", 28: "Bheri", 34: "Gandaki", 42: "Kamala", 45: "Karnali",
        49: "Koshi", 56: "Mechi", 58: "Narayani", 64: "Rapti", 81: "Seti", 92: "Tamor",
    }.items()
]  # fmt: skip
_PAIRS_OF_TRADES = 10


async def make_up_day(database: Database, feed: Feed, day: date) -> None:
    closes = await feed.closes(day)
    sums = await asyncio.to_thread(sum_day, day, _trades(day, closes))
    async with database.write(MARKET) as tx:
        await daily_bars.save(tx, closes.items())
    await storing.save_day(database, sums, "demo")


def _trades(day: date, closes: Mapping[str, Bar]) -> Iterator[Trade]:
    """Each lot is traded half above the close and half below it, so the turnover is exact."""
    contracts = count(int(f"{day:%Y%m%d}01000001"))
    for symbol, bar in closes.items():
        chance, volume = Random(f"{symbol} {day} floorsheet"), bar.volume or 0
        if volume <= _PAIRS_OF_TRADES:
            continue
        room = min((bar.high or bar.close) - bar.close, bar.close - (bar.low or bar.close))
        cuts = sorted(chance.sample(range(1, volume), _PAIRS_OF_TRADES - 1))
        for start, end in pairwise([0, *cuts, volume]):
            half, odd = divmod(end - start, 2)
            step = round(room * chance.randrange(11) / 10, 1)
            for units, away in ((half, step), (half, -step), (odd, 0)):
                if units:
                    buyer, seller = (broker.number for broker in chance.sample(BROKERS, 2))
                    amount = units * (bar.close + away)
                    yield Trade(next(contracts), symbol, buyer, seller, units, amount)
