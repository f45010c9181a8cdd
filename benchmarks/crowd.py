"""Time to the final answer when many users write at once and the model is slow."""

import asyncio
from functools import partial
from statistics import quantiles

from benchmarks.asks import MODEL_TURN
from benchmarks.bot import Bot
from benchmarks.launch import AGENT_PEER, MITRA, launch
from benchmarks.report import Line
from benchmarks.rounds import interleave

USERS = 200
REQUEST_SECONDS = 2


async def measure(quick: bool) -> list[Line]:
    async with launch(MITRA) as ours, launch(AGENT_PEER) as peer:
        for bot in (ours, peer):
            await bot.warm_up(MODEL_TURN)
            bot.model.seconds = REQUEST_SECONDS
        medians = await interleave(partial(_p95, ours), partial(_p95, peer), 1 if quick else 5)
    return [medians.line(f"crowd: p95 of {USERS} users, against pydantic-ai", at_most=0.6)]


async def _p95(bot: Bot) -> float:
    waits = await asyncio.gather(*(bot.ask(MODEL_TURN) for _ in range(USERS)))
    await bot.settle()
    return quantiles(waits, n=20, method="inclusive")[-1]
