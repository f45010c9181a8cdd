"""CPU for `/sold` with a long ledger, against the first release, which replayed all of it."""

import asyncio
from dataclasses import replace
from functools import partial

from benchmarks.actions import SALE, import_trades, trade_books
from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.checkouts import RELEASE
from benchmarks.launch import MITRA, Setup, launch
from benchmarks.report import Line
from benchmarks.rounds import interleave

_ROWS = 20_000
_USER = 7_000_000_000


async def measure(quick: bool, setup: Setup) -> list[Line]:
    books = trade_books(_ROWS)
    async with (
        launch(MITRA, setup=setup) as ours,
        launch(MITRA, setup=replace(setup, revision=RELEASE)) as released,
    ):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await asyncio.gather(*(import_trades(bot, _USER, books) for bot in (ours, released)))
        medians = await interleave(
            partial(_cpu_for_a_sale, ours), partial(_cpu_for_a_sale, released), 1 if quick else 3
        )
    return [medians.line(f"sold: CPU, {_ROWS:,} rows, against {RELEASE}", at_most=0.1)]


async def _cpu_for_a_sale(bot: Bot) -> float:
    await bot.settle()
    before = bot.cpu_seconds
    await bot.ask(SALE, _USER)
    await bot.settle()
    return bot.cpu_seconds - before
