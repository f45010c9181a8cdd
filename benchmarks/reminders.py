"""CPU for a round of reminders in which the same few users have one due, among few and many."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date, datetime, timedelta
from decimal import Decimal

from sqlalchemy import delete, func, select

from agent.notifications.notifier import Notifier
from agent.notifications.reminders import send_reminders
from benchmarks.environment import NO_ADDRESSES
from benchmarks.launch import new_home
from benchmarks.report import Line, Spoiled
from benchmarks.rounds import Timing, interleave
from bots.wiring import open_assistant
from config.clock import NEPAL
from config.settings import Settings
from portfolio import ledger
from portfolio.entries import Entry
from store.tables import outbox, progress, reminders

_NOW = datetime(2026, 8, 21, 9, 1, tzinfo=NEPAL)
_FIRST_PURCHASE = date(2026, 1, 5)
_DUE, _PURCHASES = 20, 30


async def measure(quick: bool) -> list[Line]:
    few, many = (50, 500) if quick else (200, 2_000)
    async with _rounds_among(many) as large, _rounds_among(few) as small:
        medians = await interleave(large, small, 3 if quick else 9)
    return [medians.line(f"reminders: CPU, {many:,} users against {few:,}", at_most=2)]


@asynccontextmanager
async def _rounds_among(users: int) -> AsyncIterator[Timing]:
    with new_home() as home:
        settings = Settings.model_construct(home=home, market="stored", **NO_ADDRESSES)
        async with open_assistant(settings, lambda: _NOW) as assistant:
            database, notifier = (
                assistant.services.database,
                Notifier(assistant.services, lambda _: None),
            )
            async with database.write() as tx:
                for number in range(users):
                    await ledger.add(tx, f"local:{number}", _entries(sold=number < _DUE), _NOW)

            async def seconds() -> float:
                async with database.write() as tx:
                    for table in (outbox, progress, reminders):
                        await tx.execute(delete(table))
                began = time.process_time()
                await send_reminders(notifier)
                spent = time.process_time() - began
                if await database.rows(select(func.count()).select_from(outbox)) != [(_DUE,)]:
                    raise Spoiled("The round did not remind exactly those who had sold")
                return spent

            yield seconds


def _entries(*, sold: bool) -> list[Entry]:
    units, price = Decimal(10), Decimal(500)
    bought = [
        Entry(f"S{n % 10}", "buy", _FIRST_PURCHASE + timedelta(weeks=n), units, price, change=n + 1)
        for n in range(_PURCHASES)
    ]
    return bought + [Entry("S0", "sell", _NOW.date(), units, price, change=_PURCHASES + 1)] * sold
