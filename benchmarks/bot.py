"""A running bot, as its users and the operating system see it."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import psutil

from benchmarks.asks import Ask
from benchmarks.report import Spoiled
from benchmarks.standins.anthropic import Anthropic
from benchmarks.standins.chats import Chats, Shown
from benchmarks.standins.telegram import Telegram

PATIENCE_SECONDS = 120
_WARM_UP_TURNS = 20


@dataclass
class Bot:
    process: psutil.Process
    home: Path
    telegram: Telegram
    model: Anthropic
    chats: Chats
    """Where users write: `telegram`, unless the run is on Slack."""
    users: Iterator[int] = field(default_factory=lambda: count(5_000_000_000))
    """Whoever writes next. Nobody comes twice, so no history grows during a measurement."""
    workers: list[psutil.Process] = field(default_factory=list)
    database_server: psutil.Process | None = None

    @property
    def cpu_seconds(self) -> float:
        """User and system time, with that of workers and child processes, running or ended."""
        return sum(map(_cpu_seconds_with_children, (self.process, *self.workers)))

    @property
    def database_cpu_seconds(self) -> float:
        return _cpu_seconds_with_children(self.database_server) if self.database_server else 0

    @property
    def resident_bytes(self) -> int:
        return int(self.process.memory_info().rss)

    @property
    def children_resident_bytes(self) -> int:
        return int(_sum_over_children(self.process, lambda child: child.memory_info().rss))

    async def reply_to(self, text: str, user: int) -> Shown:
        with self.chats.watching(user) as sent:
            self.chats.say(user, text)
            return await sent.get()

    async def reply_to_file(self, name: str, content: bytes, user: int) -> Shown:
        with self.chats.watching(user) as sent:
            self.chats.send_file(user, name, content)
            return await sent.get()

    async def ask(self, ask: Ask, user: int | None = None) -> float:
        """Seconds until the right reply came."""
        began = time.perf_counter()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                reply = await self.reply_to(ask.text, user or next(self.users))
        except TimeoutError:
            raise Spoiled(f"{ask.text!r} got no reply in {PATIENCE_SECONDS} s") from None
        if ask.expected not in reply.text:
            raise Spoiled(f"{ask.text!r} got the wrong reply: {reply.text!r}")
        return time.perf_counter() - began

    async def warm_up(self, ask: Ask) -> None:
        for _ in range(_WARM_UP_TURNS):
            await self.ask(ask)
        await self.settle()

    async def settle(self) -> None:
        """Waits out what follows a reply, such as recording its delivery, or a late import."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                before = self.cpu_seconds
                await asyncio.sleep(0.2)
                if self.cpu_seconds - before < 0.025:
                    return


def _sum_over_children(parent: psutil.Process, measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for child in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += measure(child)
    return total


def _cpu_seconds_with_children(process: psutil.Process) -> float:
    return _cpu_seconds(process) + _sum_over_children(process, _cpu_seconds)


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system + times.children_user + times.children_system)
