"""The most resident memory seen while long charts are drawn."""

import asyncio

from benchmarks.actions import draw_long_chart
from benchmarks.asks import MODEL_TURN
from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.launch import MITRA, Setup, launch
from benchmarks.memory import MOST_BYTES
from benchmarks.report import Line, megabytes

_AT_ONCE = 20
_SAMPLE_SECONDS = 0.05


async def measure(quick: bool, setup: Setup) -> list[Line]:
    charts = _AT_ONCE if quick else 100
    async with launch(MITRA, setup=setup) as bot:
        await bot.ask(MODEL_TURN)  # a bot in use has loaded the model's SDK
        await bot.settle()
        samples = [(bot.resident_bytes, bot.children_resident_bytes)]
        drawing = asyncio.create_task(_draw(bot, charts))
        while not drawing.done():
            await asyncio.sleep(_SAMPLE_SECONDS)
            samples.append((bot.resident_bytes, bot.children_resident_bytes))
        drawing.result()
    own, children = zip(*samples, strict=True)
    return [
        Line(
            f"charts: peak memory in {charts}, against before",
            megabytes(max(own)),
            megabytes(own[0]),
            max(own) / own[0],
            f"under {megabytes(MOST_BYTES)}",
            max(own) < MOST_BYTES,
        ),
        Line("charts: that of child processes", megabytes(max(children)), megabytes(children[0])),
    ]


async def _draw(bot: Bot, charts: int) -> None:
    numbers = iter(range(charts))

    async def draw_in_turn(user: int) -> None:
        for number in numbers:
            async with asyncio.timeout(PATIENCE_SECONDS):
                await draw_long_chart(bot, user, number)

    await asyncio.gather(*(draw_in_turn(next(bot.users)) for _ in range(_AT_ONCE)))
