"""CPU for a model turn, PostgreSQL's included, when four processes share the work and when one."""

import asyncio
from functools import partial
from statistics import median

from benchmarks.asks import MODEL_TURN
from benchmarks.bot import Bot
from benchmarks.launch import MITRA, Setup, launch
from benchmarks.report import Line, Spoiled, duration
from benchmarks.rounds import interleave

_CROWD = 32
_WARM_UP_TURNS = 320
"""Enough for each connection of each process to have prepared its statements."""


async def measure(quick: bool) -> list[Line]:
    rounds, turns = (3, 64) if quick else (7, 192)
    async with (
        launch(MITRA, setup=Setup(postgres=True, workers=3)) as four,
        launch(MITRA, setup=Setup(postgres=True)) as one,
    ):
        for bot in (four, one):
            await _cpu_per_turn(bot, _CROWD, _WARM_UP_TURNS, [])
        return [
            *await _compare(four, one, _CROWD, turns, rounds),
            *await _compare(four, one, 1, turns // 2, rounds),
        ]


async def _compare(four: Bot, one: Bot, at_once: int, turns: int, rounds: int) -> list[Line]:
    ours: list[float] = []
    against: list[float] = []
    medians = await interleave(
        partial(_cpu_per_turn, four, at_once, turns, ours),
        partial(_cpu_per_turn, one, at_once, turns, against),
        rounds,
    )
    return [
        medians.line(f"workers: CPU, four against one, {at_once} at once", at_most=1.25),
        Line("workers: PostgreSQL's part of it", duration(median(ours)), duration(median(against))),
    ]


async def _cpu_per_turn(bot: Bot, at_once: int, turns: int, databases_part: list[float]) -> float:
    async def keep_asking() -> None:
        for _ in range(turns // at_once):
            await bot.ask(MODEL_TURN)

    own, database, requests = bot.cpu_seconds, bot.database_cpu_seconds, bot.model.requests
    await asyncio.gather(*(keep_asking() for _ in range(at_once)))
    await bot.settle()
    if (made := bot.model.requests - requests) != 2 * turns:
        raise Spoiled(f"{turns} turns made {made} model requests, not two each")
    databases_part.append((bot.database_cpu_seconds - database) / turns)
    return (bot.cpu_seconds - own) / turns + databases_part[-1]
