"""Resident memory after many turns, against after a tenth of them."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from random import Random

from benchmarks.asks import MODEL_TURN, PURCHASE_COMMAND, QUICK_ANSWER, Ask
from benchmarks.bot import Bot
from benchmarks.launch import MITRA, launch
from benchmarks.report import Line, megabytes

MOST_BYTES = 300_000_000
_MOST_GROWTH = 1.1
_AT_ONCE = 16
_USERS = 20_000
"""So many that newcomers still arrive at the end, and anything kept for each user shows."""

_QUICK_ANSWERS = {
    QUICK_ANSWER: 50,
    Ask("EBL ko bhau kati cha", "Everest Bank"): 25,
    Ask("NICA को मूल्य कति छ", "NIC Asia"): 15,
    Ask("market summary", "%)"): 20,
}
_COMMANDS = {
    Ask("/index", "%)"): 14,
    Ask("/company HDL", "Himalayan Distillery"): 10,
    Ask("/history NABIL 1y", "RSI"): 10,
    Ask("/cost 100 NABIL 500", "50,000"): 10,
    PURCHASE_COMMAND: 10,
    Ask("/help", "/portfolio"): 5,
    Ask("/chart NABIL 6m", "NABIL"): 1,
}
_MIX = _QUICK_ANSWERS | _COMMANDS | {MODEL_TURN: 30}
"""Of each 200 turns. Users change language, so the words expected are the same in all three."""


async def measure(quick: bool) -> list[Line]:
    few, many = (200, 1_000) if quick else (5_000, 50_000)
    chance = Random(0)
    asks = _shuffled(chance)
    async with launch(MITRA) as bot:
        users = list(islice(bot.users, _USERS))
        early = await _resident_after(bot, islice(asks, few), users, chance)
        late = await _resident_after(bot, islice(asks, many - few), users, chance)
    shares = [sum(kind.values()) / sum(_MIX.values()) for kind in (_QUICK_ANSWERS, _COMMANDS)]
    return [
        Line(
            f"memory: after {many:,} turns against {few:,}",
            megabytes(late),
            megabytes(early),
            late / early,
            f"at most {_MOST_GROWTH}×, {megabytes(MOST_BYTES)}",
            late / early <= _MOST_GROWTH and late < MOST_BYTES,
        ),
        Line(
            "memory: % quick answers, commands, model turns",
            ", ".join(f"{100 * share:.0f}" for share in (*shares, 1 - sum(shares))),
        ),
    ]


def _shuffled(chance: Random) -> Iterator[Ask]:
    deck = [ask for ask, times in _MIX.items() for _ in range(times)]
    while True:
        yield from chance.sample(deck, len(deck))


async def _resident_after(bot: Bot, asks: Iterator[Ask], users: list[int], chance: Random) -> int:
    async def converse(own_users: list[int]) -> None:
        for ask in asks:
            await bot.ask(ask, chance.choice(own_users))

    # No user is in two groups, so none has two messages out whose replies could be confused.
    await asyncio.gather(*(converse(users[group::_AT_ONCE]) for group in range(_AT_ONCE)))
    await bot.settle()
    return bot.resident_bytes
