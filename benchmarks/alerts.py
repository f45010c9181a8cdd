"""CPU for checking a price update in which every price has changed and no alert fires."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from itertools import count
from random import Random

from sqlalchemy import func, insert, select

from agent.notifications.alerts import PriceAlerts
from agent.notifications.notifier import Notifier
from benchmarks.environment import NO_ADDRESSES
from benchmarks.launch import new_home
from benchmarks.report import Line, Spoiled
from benchmarks.rounds import Timing, interleave
from bots.wiring import open_assistant
from config.clock import NEPAL
from config.settings import Settings
from market.values import Bar, Quote
from portfolio.alerts.conditions import Alert
from store.tables import alerts, outbox

_NOW = datetime(2026, 8, 21, 12, tzinfo=NEPAL)
_SYMBOLS = [f"S{number}" for number in range(350)]
_PRICE = Decimal(500)
_LEVELS = {"above": (520, 900), "below": (100, 480), "move": (5, 10)}
_UPDATES = 10


async def measure(quick: bool) -> list[Line]:
    few, many = (1_000, 10_000) if quick else (10_000, 100_000)
    async with _updates_with(many) as large, _updates_with(few) as small:
        medians = await interleave(large, small, 3 if quick else 9)
    return [medians.line(f"alerts: CPU, {many:,} against {few:,}", at_most=2)]


@asynccontextmanager
async def _updates_with(number: int) -> AsyncIterator[Timing]:
    with new_home() as home:
        settings = Settings.model_construct(home=home, market="stored", **NO_ADDRESSES)
        async with open_assistant(settings, lambda: _NOW) as assistant:
            database, board = assistant.services.database, assistant.services.exchange.last_known
            async with database.write() as tx:
                await tx.execute(insert(alerts), _rows(number))
            watch, ticks = PriceAlerts(Notifier(assistant.services, lambda _: None)), count(1)

            async def seconds() -> float:
                began = time.process_time()
                for _ in range(_UPDATES):
                    board.quotes = _quotes(_PRICE + Decimal(next(ticks) % 50) / 10)
                    await watch.check()
                return (time.process_time() - began) / _UPDATES

            yield seconds
            board.quotes = {_SYMBOLS[0]: _quotes(2 * _PRICE)[_SYMBOLS[0]]}
            before = await database.rows(select(func.count()).select_from(outbox))
            await watch.check()
            if before != [(0,)] or not await database.rows(select(outbox.c.id)):
                raise Spoiled("Alerts fired during the updates, or could not have")


def _rows(number: int) -> list[dict[str, object]]:
    chance, today, rows = Random(number), _NOW.date(), []
    for position in range(number):
        kind = chance.choice(list(_LEVELS))
        value, symbol = Decimal(chance.randint(*_LEVELS[kind])), _SYMBOLS[position % len(_SYMBOLS)]
        alert = Alert(
            symbol, kind, value, today, today, id=position + 1, user_id=f"local:{position}"
        )
        rows.append(asdict(alert.armed()) | {"tripped": False})
    return rows


def _quotes(price: Decimal) -> dict[str, Quote]:
    bar = Bar(_NOW.date(), price, _PRICE, 100 * (price / _PRICE - 1))
    return {symbol: Quote(symbol, bar, "demo", live_at=_NOW) for symbol in _SYMBOLS}
