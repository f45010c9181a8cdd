"""The most turns a second that one process sustains, with a model that answers at once."""

import asyncio
import time
from statistics import median

from benchmarks.asks import MODEL_TURN, QUICK_ANSWER, Ask
from benchmarks.bot import Bot
from benchmarks.launch import MITRA, launch
from benchmarks.report import Line

_KINDS = {"model turns": MODEL_TURN, "quick answers": QUICK_ANSWER}


async def measure(quick: bool) -> list[Line]:
    crowds, rounds, seconds = ((32,), 1, 3) if quick else ((8, 32, 128), 3, 8)
    rates: dict[str, dict[int, list[float]]] = {kind: {n: [] for n in crowds} for kind in _KINDS}
    async with launch(MITRA) as bot:
        for ask in _KINDS.values():
            await bot.warm_up(ask)
        for at_once in crowds * rounds:
            for kind, ask in _KINDS.items():
                rates[kind][at_once].append(await turns_a_second(bot, ask, at_once, seconds))
    lines = []
    for kind, by_crowd in rates.items():
        rate, at_once = max((median(seen), at_once) for at_once, seen in by_crowd.items())
        lines.append(Line(f"throughput: {kind}, best with {at_once} at once", f"{rate:.0f}/s"))
    return lines


async def turns_a_second(bot: Bot, ask: Ask, at_once: int, seconds: float) -> float:
    """Each reply is followed at once by a new message. The clock runs until the last reply."""
    began = time.perf_counter()

    async def keep_asking() -> int:
        turns = 0
        while time.perf_counter() - began < seconds:
            await bot.ask(ask)
            turns += 1
        return turns

    turns = sum(await asyncio.gather(*(keep_asking() for _ in range(at_once))))
    rate = turns / (time.perf_counter() - began)
    await bot.settle()
    return rate
