"""What one user, or a few, may do that could make everybody else wait."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeAlias

from benchmarks import files
from benchmarks.actions import SALE, draw_long_chart, expect, import_trades, trade_books
from benchmarks.bot import Bot
from benchmarks.report import Spoiled

RunLoad: TypeAlias = Callable[[], Awaitable[object]]
"""Puts the load on the bot, and ends when all of it has been answered."""

_FULL_LEDGER = 49_999
"""The stated limit, less one row for a sale."""
_MESSAGE_CHARACTERS = 4000
_CHART_USERS = 20
_FILE_REFUSALS = (
    "none of its rows",
    "is damaged",
    "too much time or memory",
    "a cell of more than",
)
_NOT_READ = ("Type it like this", "I did not understand")


@dataclass(frozen=True)
class Load:
    """`prepare` is given a size, and is not timed. It returns the work that the bystander meets."""

    prepare: Callable[[Bot, int], Awaitable[RunLoad]]
    unit: str
    sizes: tuple[int, ...]
    """The usual size, then ten times it or the stated limit."""


async def _refused_file(name: str, make: Callable[[int], bytes], bot: Bot, size: int) -> RunLoad:
    content = make(size)

    async def send() -> None:
        expect(await bot.reply_to_file(name, content, next(bot.users)), *_FILE_REFUSALS)

    return send


async def _small_imports(bot: Bot, users: int) -> RunLoad:
    books = trade_books(6)
    return lambda: asyncio.gather(*(import_trades(bot, u, books) for u in islice(bot.users, users)))


async def _large_import(bot: Bot, rows: int) -> RunLoad:
    return partial(import_trades, bot, next(bot.users), trade_books(rows))


async def _sale(symbols: Sequence[str], bot: Bot, rows: int) -> RunLoad:
    await import_trades(bot, user := next(bot.users), trade_books(rows, symbols))
    return partial(bot.ask, SALE, user)


async def _export(bot: Bot, rows: int) -> RunLoad:
    await import_trades(bot, user := next(bot.users), trade_books(rows))

    async def export() -> None:
        reply = await bot.reply_to("/export", user)
        if (found := reply.file.count(b'"trades"')) < rows:
            raise Spoiled(f"The export holds {found} of {rows} trades: {reply.text!r}")

    return export


async def _longest_messages(start: str, repeated: str, bot: Bot, users: int) -> RunLoad:
    text = (start + repeated * _MESSAGE_CHARACTERS)[: _MESSAGE_CHARACTERS - 2]

    async def send(user: int) -> None:
        expect(await bot.reply_to(text, user), *_NOT_READ)

    return lambda: asyncio.gather(*map(send, islice(bot.users, users)))


async def _charts(bot: Bot, charts: int) -> RunLoad:
    async def draw(first: int) -> None:
        user = next(bot.users)
        for lap in range(charts // _CHART_USERS):
            await draw_long_chart(bot, user, first + lap)

    return lambda: asyncio.gather(*map(draw, range(_CHART_USERS)))


async def _market_screens(bot: Bot, users: int) -> RunLoad:
    """Every figure is of past prices. A bot's first such screen reads each security's history."""

    async def screen(user: int) -> None:
        reply = await bot.reply_to("/screen rsi>0 volume>0x sort:-return1y", user)
        expect(reply, "volume ÷ average ")

    return lambda: asyncio.gather(*map(screen, islice(bot.users, users)))


_long_cell = partial(_refused_file, "history.csv", files.history_with_long_date)
_shared_string = partial(_refused_file, "history.xlsx", files.workbook_with_shared_string)

LOADS = {
    "cell": Load(_long_cell, "letters", (40_000, 400_000)),
    "workbook": Load(_shared_string, "cells", (200, 2_000)),
    "imports": Load(_small_imports, "at once", (12, 120)),
    "trade-book": Load(_large_import, "rows", (20_000,)),
    "sold": Load(partial(_sale, files.SYMBOLS), "rows", (20_000, _FULL_LEDGER)),
    "sold-one": Load(partial(_sale, files.SYMBOLS[:1]), "rows", (20_000,)),
    "export": Load(_export, "rows", (20_000, _FULL_LEDGER)),
    "screen": Load(partial(_longest_messages, "/screen x", "a"), "at once", (1, 10)),
    "market-screen": Load(_market_screens, "at once", (2, 20)),
    "alert": Load(partial(_longest_messages, "/alert x", "1,"), "at once", (1, 10)),
    "charts": Load(_charts, "charts", (20, 200)),
}
