"""Ten times more model turns than one process can serve, each from a new user."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Engine, create_engine, func, select

from benchmarks.asks import MODEL_TURN
from benchmarks.bot import Bot
from benchmarks.launch import MITRA, database_url, launch
from benchmarks.memory import MOST_BYTES
from benchmarks.report import Line, Spoiled, duration, megabytes
from benchmarks.throughput import turns_a_second
from store.tables import inbox

_TIMES = 10
_SAMPLE_SECONDS = 0.1


@dataclass
class Peaks:
    inbox_rows: int = 0
    resident_bytes: int = 0
    left_with_telegram: int = 0
    """A bot that fetches slowly has a short inbox, though its users wait just as long."""


async def measure(quick: bool) -> list[Line]:
    seconds, grace = (6, 90) if quick else (10, 180)
    async with launch(MITRA) as bot:
        await bot.warm_up(MODEL_TURN)
        rate = _TIMES * await turns_a_second(bot, MODEL_TURN, 32, seconds)
        peaks, over = Peaks(), asyncio.Event()
        sampling = asyncio.create_task(_sample(bot, peaks, over))
        turns = await _offer(bot, rate, seconds)
        done, unanswered = await asyncio.wait(turns, timeout=grace)
        over.set()
        await sampling
        for turn in unanswered:
            turn.cancel()
        replies = [turn.result() for turn in done]
        kinds = Counter(_kind(text) for text, _ in replies)
    return [
        Line(f"overload: offered, at {rate:.0f}/s for {seconds} s", f"{len(turns):,}"),
        Line("overload: answered", f"{kinds['answer']:,}", target="some", met=kinds["answer"] > 0),
        Line("overload: told busy", f"{kinds['busy']:,}", target="some", met=kinds["busy"] > 0),
        Line(
            f"overload: told nothing, {grace} s later",
            f"{len(unanswered):,}",
            target="none",
            met=not unanswered,
        ),
        Line("overload: slowest reply", duration(max((wait for _, wait in replies), default=0))),
        Line("overload: peak inbox rows", f"{peaks.inbox_rows:,}"),
        Line("overload: peak updates left with Telegram", f"{peaks.left_with_telegram:,}"),
        Line(
            "overload: peak memory",
            megabytes(peaks.resident_bytes),
            target=f"under {megabytes(MOST_BYTES)}",
            met=peaks.resident_bytes < MOST_BYTES,
        ),
    ]


async def _offer(bot: Bot, rate: float, seconds: float) -> list[asyncio.Task[tuple[str, float]]]:
    """By the clock, however the bot copes. Each task gives the reply and how long it took."""

    async def turn() -> tuple[str, float]:
        sent = time.perf_counter()
        reply = await bot.reply_to(MODEL_TURN.text, next(bot.users))
        return reply.text, time.perf_counter() - sent

    began, turns = time.perf_counter(), []
    for number in range(round(rate * seconds)):
        await asyncio.sleep(began + number / rate - time.perf_counter())
        turns.append(asyncio.create_task(turn()))
    return turns


def _kind(reply: str) -> str:
    if MODEL_TURN.expected in reply:
        return "answer"
    if "busy" in reply.casefold():
        return "busy"
    raise Spoiled(f"A reply was neither the answer nor busy: {reply!r}")


async def _sample(bot: Bot, peaks: Peaks, over: asyncio.Event) -> None:
    engine = create_engine(database_url(bot.home))
    try:
        while not over.is_set():
            peaks.inbox_rows = max(peaks.inbox_rows, await asyncio.to_thread(_inbox_rows, engine))
            peaks.resident_bytes = max(peaks.resident_bytes, bot.resident_bytes)
            peaks.left_with_telegram = max(peaks.left_with_telegram, len(bot.telegram.unconfirmed))
            await asyncio.sleep(_SAMPLE_SECONDS)
    finally:
        engine.dispose()


def _inbox_rows(engine: Engine) -> int:
    with engine.connect() as connection:
        return connection.execute(select(func.count()).select_from(inbox)).scalar_one()
