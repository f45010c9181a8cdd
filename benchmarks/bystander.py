"""How long a user waits for `/portfolio` while others put a load on the bot."""

import asyncio
from statistics import median

from benchmarks.asks import PURCHASE_COMMAND, Ask
from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.launch import MITRA, Setup, launch
from benchmarks.loads import LOADS, RunLoad
from benchmarks.report import Line, Spoiled, duration

_PORTFOLIO = Ask("/portfolio", "NABIL")
_MOST_TIMES_IDLE = 10
_MOST_SECONDS = 1
_TARGET = f"at most {_MOST_TIMES_IDLE}×, under {_MOST_SECONDS} s"
_IDLE_ASKS = 15
_PAUSE_SECONDS = 0.02
"""Between a reply and the next ask. A stall is missed by no more than this."""
_ASKS_AFTERWARDS = 5
"""Work may follow a load's last reply, such as recording it or freeing its memory."""
_GIVES_UP_SECONDS = 30


class _GaveUp(Exception):
    """The bystander got no reply."""


async def measure(name: str, quick: bool, setup: Setup) -> list[Line]:
    """Each size has a new process, so it also pays for whatever starts on first use."""
    load, lines = LOADS[name], []
    for size in load.sizes[:1] if quick else load.sizes:
        title = f"bystander: {name}, {size:,} {load.unit}"
        async with launch(MITRA, setup=setup) as bot:
            user = next(bot.users)
            await bot.ask(PURCHASE_COMMAND, user)
            await bot.ask(_PORTFOLIO, user)
            async with asyncio.timeout(PATIENCE_SECONDS):
                work = await load.prepare(bot, size)
            await bot.settle()
            idle = median([await _wait(bot, user) for _ in range(_IDLE_ASKS)])
            try:
                slowest = await _slowest_wait(bot, user, work)
            except _GaveUp:
                waited = f"over {_GIVES_UP_SECONDS} s"
                lines.append(Line(title, waited, duration(idle), None, _TARGET, False))
                continue
        met = slowest <= _MOST_TIMES_IDLE * idle and slowest < _MOST_SECONDS
        lines.append(Line(title, duration(slowest), duration(idle), slowest / idle, _TARGET, met))
    return lines


async def _slowest_wait(bot: Bot, user: int, work: RunLoad) -> float:
    waits, working = [], asyncio.ensure_future(work())
    deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
    try:
        while not working.done():
            if asyncio.get_running_loop().time() > deadline:
                raise Spoiled(f"The load was not answered in {PATIENCE_SECONDS} s")
            waits.append(await _wait(bot, user))
        working.result()
    finally:
        working.cancel()
        await asyncio.gather(working, return_exceptions=True)
    return max(waits + [await _wait(bot, user) for _ in range(_ASKS_AFTERWARDS)])


async def _wait(bot: Bot, user: int) -> float:
    await asyncio.sleep(_PAUSE_SECONDS)
    try:
        async with asyncio.timeout(_GIVES_UP_SECONDS):
            return await bot.ask(_PORTFOLIO, user)
    except TimeoutError:
        raise _GaveUp from None
