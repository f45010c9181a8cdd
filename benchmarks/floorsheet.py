"""CPU for a week's question about brokers, with a year of floorsheets stored against eight days."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.launch import new_home
from benchmarks.report import Line, Spoiled, duration, megabytes
from benchmarks.rounds import interleave
from bots.terminal.session import Session
from bots.wiring import open_assistant
from config.clock import NEPAL
from config.settings import Settings
from market.calendar import Calendar
from market.floorsheet import storing
from market.floorsheet.sums import DaySums, Row, sum_day
from market.floorsheet.values import Trade
from market.prices import daily_bars
from market.rules import load_rules
from market.sync import saved_board
from market.values import Bar, Security
from store.database import Database
from tools.results import Json

_NOW = datetime(2026, 8, 21, 16, tzinfo=NEPAL)
_LAST = _NOW.date()
_SYMBOLS = [f"S{number:03}X" for number in range(340)]
_BROKERS = range(1, 93)
_TRADES = 50_000
_QUESTIONS: dict[str, Json] = {
    "a security": {"symbol": _SYMBOLS[5]},
    "a broker": {"broker": 3},
    "the market": {},
}


async def measure(quick: bool) -> list[Line]:
    calendar = Calendar(load_rules(Path("nowhere")), {})
    days = calendar.trading_days(_LAST - timedelta(days=60 if quick else 364), _LAST)
    sums, week, lines = sum_day(_LAST, _trades()), str(_LAST - timedelta(days=6)), []
    with new_home() as large_home, new_home() as small_home:
        large_size = await _fill(large_home, sums, days, days)
        small_size = await _fill(small_home, sums, days[-8:], days)
        async with _session(large_home) as large, _session(small_home) as small:
            for name, question in _QUESTIONS.items():
                ours, against = (
                    partial(_cpu, s, question | {"start": week}) for s in (large, small)
                )
                medians = await interleave(ours, against, 3 if quick else 15)
                lines.append(medians.line(f"floorsheet: CPU, a week of {name}", at_most=2))
            for name, question in _QUESTIONS.items():
                seconds = await _cpu(large, question | {"start": str(days[0])})
                lines.append(
                    Line(f"floorsheet: CPU, {len(days)} days of {name}", duration(seconds))
                )
    size = (large_size - small_size) / (len(days) - 8) * len(days)
    rows = len(sums.by_security_and_broker)
    return [*lines, Line(f"floorsheet: {len(days)} days of {rows:,} sums", megabytes(size))]


def _trades() -> Iterator[Trade]:
    """They make 15,000 pairs of a security and a broker. A real day has about 11,500."""
    chance = Random(0)
    symbols = chance.choices(_SYMBOLS, [1 / n**1.25 for n in range(5, 345)], k=_TRADES)
    brokers = chance.choices(_BROKERS, [1 / n for n in _BROKERS], k=2 * _TRADES)
    for number, symbol in enumerate(symbols):
        units, price = chance.randrange(10, 400), Decimal(chance.randrange(2000, 9000)) / 10
        contract = int(f"{_LAST:%Y%m%d}{number:08}")
        yield Trade(contract, symbol, brokers[number], brokers[-1 - number], units, units * price)


async def _fill(home: Path, sums: DaySums, days: list[date], priced_days: list[date]) -> int:
    """Stores the one day's sums under each of `days`. Gives the database's size in bytes."""

    def on(day: date, rows: list[Row]) -> list[Row]:
        return [(day.isoformat(), *row[1:]) for row in rows]

    async with Database.open(_settings(home).database) as database:
        async with database.write() as tx:
            await saved_board.save_securities(tx, [Security(s, s) for s in _SYMBOLS])
            for _, symbol, _, units, amount in sums.by_security:
                bar = Bar(
                    _LAST, Decimal(500), turnover=Decimal(amount).scaleb(-4), volume=int(units)
                )
                await daily_bars.save(tx, ((str(symbol), bar._replace(day=d)) for d in priced_days))
        for day in days:
            moved = replace(
                sums,
                day=day,
                by_security=on(day, sums.by_security),
                by_broker=on(day, sums.by_broker),
                by_security_and_broker=on(day, sums.by_security_and_broker),
                largest=on(day, sums.largest),
            )
            await storing.save_day(database, moved, "nepse")
    return (home / "mitra.db").stat().st_size


def _settings(home: Path) -> Settings:
    return Settings(_env_file=None, home=home, market="stored", database_url=None)


@asynccontextmanager
async def _session(home: Path) -> AsyncIterator[Session]:
    async with open_assistant(_settings(home), lambda: _NOW) as assistant:
        yield Session(assistant, "me")


async def _cpu(session: Session, question: Json) -> float:
    began = time.process_time()
    outcome, _ = await session.call("get_broker_activity", question)
    if not outcome.payload.get("complete"):
        raise Spoiled(f"the answer was {outcome.payload}")
    return time.process_time() - began
