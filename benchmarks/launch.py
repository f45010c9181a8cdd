"""Starts a bot in a process of its own, with stand-ins of its own."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, Process
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.environment import environment
from benchmarks.report import Spoiled
from benchmarks.standins import anthropic, telegram
from benchmarks.standins.serving import serving

MITRA = ("bots", "run")
AGENT_PEER = ("benchmarks.peers.agent",)
ECHO_PEER = ("benchmarks.peers.echo",)

_STOP_SECONDS = 5
_LOG_TAIL = 3000


@contextmanager
def new_home() -> Iterator[Path]:
    with TemporaryDirectory(prefix="mitra-benchmark-") as folder:
        yield Path(folder)


def database_url(home: Path) -> str:
    return f"sqlite:///{home / 'demo.db'}"


@asynccontextmanager
async def launch(module: tuple[str, ...], home: Path | None = None) -> AsyncIterator[Bot]:
    """Yields once the bot polls for updates. If it dies, so does the measurement."""
    chats, model = telegram.Telegram(), anthropic.Anthropic()
    async with AsyncExitStack() as stack:
        home = home or stack.enter_context(new_home())
        chats_url = await stack.enter_async_context(serving(telegram.PATH, chats.handle))
        model_url = await stack.enter_async_context(serving(anthropic.PATH, model.handle))
        log = stack.enter_context((home / "log").open("w+", encoding="utf-8", errors="replace"))
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", *module),
            env=environment(home, chats_url, model_url),
            cwd=home,
            stdin=DEVNULL,
            stdout=log,
            stderr=log,
        )
        stack.push_async_callback(_stop, process)
        try:
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(_watch(process))
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await chats.polled.wait()
                yield Bot(psutil.Process(process.pid), home, chats, model)
                watch.cancel()
        except ExceptionGroup as errors:
            log.seek(0)
            error = errors.exceptions[0]
            error.add_note(f"The log of {module[0]} ends:\n{log.read()[-_LOG_TAIL:]}")
            raise error from None


async def _watch(process: Process) -> None:
    raise Spoiled(f"The bot exited with status {await process.wait()}")


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.terminate()
        try:
            async with asyncio.timeout(_STOP_SECONDS):
                await process.wait()
        except TimeoutError:
            process.kill()
    await process.wait()
