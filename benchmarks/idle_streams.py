"""The resident memory that idle connections of the web chat add, each of another user."""

import resource
from contextlib import AsyncExitStack

import aiohttp

from benchmarks.asks import MODEL_TURN
from benchmarks.bot import Bot
from benchmarks.launch import MITRA, Setup, database_url, launch
from benchmarks.report import Line, Spoiled, megabytes
from benchmarks.standins.serving import LOOPBACK, free_port
from config.clock import system_clock
from store.database import Database
from users.web import sign_ins

_MOST_BYTES = 50e6


async def measure(quick: bool) -> list[Line]:
    count, port = 200 if quick else 2000, free_port()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    async with launch(MITRA, setup=Setup(web_port=port)) as bot, AsyncExitStack() as stack:
        site, unlimited = f"http://{LOOPBACK}:{port}", aiohttp.TCPConnector(limit=0)
        session = await stack.enter_async_context(aiohttp.ClientSession(site, connector=unlimited))

        async def connect(token: str) -> None:
            headers = {"Cookie": f"mitra-{port}={token}", "Origin": site}
            stream = await stack.enter_async_context(
                session.get("/api/chat/stream", headers=headers)
            )
            if not (await stream.content.readline()).startswith(b"event: "):
                raise Spoiled(f"A stream was answered with {stream.status}, and no event")

        first, *others = await _sign_in(bot, count + 1)
        await bot.ask(MODEL_TURN)  # a bot in use has loaded the model's SDK
        await connect(first)
        await bot.settle()
        before = bot.resident_bytes
        for token in others:
            await connect(token)
        await bot.settle()
        more = bot.resident_bytes - before
    name, target = f"streams: memory added by {count:,}", f"under {megabytes(_MOST_BYTES)}"
    return [Line(name, megabytes(more), target=target, met=more < _MOST_BYTES)]


async def _sign_in(bot: Bot, count: int) -> list[str]:
    async with Database.open(database_url(bot.home)) as database, database.write() as tx:
        users, now = (f"web:reader{number}" for number in range(count)), system_clock()
        return [await sign_ins.start(tx, user, "Benchmark", now) for user in users]
