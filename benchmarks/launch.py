"""Starts a bot in a process of its own, with stand-ins of its own."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, Process
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.bot import PATIENCE_SECONDS, Bot
from benchmarks.checkouts import CHECKOUT, checkout_of, require_code_from
from benchmarks.environment import environment, slack_settings, web_settings
from benchmarks.report import Spoiled
from benchmarks.standins import anthropic, slack, telegram
from benchmarks.standins.chats import Chats
from benchmarks.standins.serving import free_port, serving

MITRA = ("bots", "run")
AGENT_PEER = ("benchmarks.peers.agent",)
ECHO_PEER = ("benchmarks.peers.echo",)

_DEMO_ON_POSTGRES = CHECKOUT / "benchmarks" / "demo_on_postgres.py"
_STOP_SECONDS = 5
_LOG_TAIL = 3000


@dataclass(frozen=True)
class Setup:
    """Which program is run, and on what."""

    slack: bool = False
    postgres: bool = False
    revision: str | None = None
    """A commit to run instead of this checkout."""
    workers: int = 0
    """How many run beside the leader. They need PostgreSQL."""
    web_port: int | None = None
    """Where it serves the web chat too."""


USUAL = Setup()


@contextmanager
def new_home() -> Iterator[Path]:
    with TemporaryDirectory(prefix="mitra-benchmark-") as folder:
        yield Path(folder)


def database_url(home: Path) -> str:
    return f"sqlite:///{home / 'demo.db'}"


@asynccontextmanager
async def launch(
    module: tuple[str, ...], home: Path | None = None, setup: Setup = USUAL
) -> AsyncIterator[Bot]:
    """Yields once the bot listens. If it dies, so does the measurement."""
    bot_api, model = telegram.Telegram(), anthropic.Anthropic()
    async with AsyncExitStack() as stack:
        home = home or stack.enter_context(new_home())
        telegram_url = await stack.enter_async_context(serving(bot_api.routes))
        model_url = await stack.enter_async_context(serving({anthropic.PATH: model.handle}))
        code = stack.enter_context(checkout_of(setup.revision)) if setup.revision else CHECKOUT
        variables = environment(home, telegram_url, model_url) | {"PYTHONPATH": str(code)}
        require_code_from(code, variables, home)
        chats: Chats = bot_api
        if setup.slack:
            chats = workspace = slack.Slack()
            slack_url = await stack.enter_async_context(serving(workspace.routes))
            variables |= slack_settings(slack_url)
        if setup.web_port:
            variables |= web_settings(setup.web_port)
        arguments, server = ("-m", *module), None
        if setup.postgres:
            variables["MITRA_DATABASE_URL"], server = stack.enter_context(_postgres_database())
            arguments = ("-P", str(_DEMO_ON_POSTGRES), *module[1:])
        log = stack.enter_context((home / "log").open("w+", encoding="utf-8", errors="replace"))
        watches = []

        async def start(*flags: str) -> psutil.Process:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, *arguments, *flags),
                env=variables | {"MITRA_HTTP_PORT": str(free_port())} if flags else variables,
                cwd=home,
                stdin=DEVNULL,
                stdout=log,
                stderr=log,
            )
            stack.push_async_callback(_stop, process)
            watches.append(group.create_task(_watch(process)))
            return psutil.Process(process.pid)

        try:
            async with asyncio.TaskGroup() as group:
                bot = Bot(await start(), home, bot_api, model, chats, database_server=server)
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await chats.connected.wait()
                    bot.workers = [await start("--worker") for _ in range(setup.workers)]
                    await _until_logged(home / "log", "started as a worker", setup.workers)
                yield bot
                for watch in watches:
                    watch.cancel()
        except ExceptionGroup as errors:
            log.seek(0)
            error = errors.exceptions[0]
            error.add_note(f"The log of {module[0]} ends:\n{log.read()[-_LOG_TAIL:]}")
            raise error from None


@contextmanager
def _postgres_database() -> Iterator[tuple[str, psutil.Process]]:
    """Yields an empty database's address, and its private server, which syncs every commit."""
    from tests.postgres import running_server  # its driver is optional

    with running_server(fsync="on") as server, server.database("template0") as url:
        yield url, psutil.Process(server.pid)


async def _until_logged(log: Path, event: str, times: int) -> None:
    while (await asyncio.to_thread(log.read_bytes)).count(event.encode()) < times:  # noqa: ASYNC110
        await asyncio.sleep(0.1)


async def _watch(process: Process) -> None:
    raise Spoiled(f"The bot exited with status {await process.wait()}")


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError, psutil.NoSuchProcess):
        process.terminate()
        try:
            async with asyncio.timeout(_STOP_SECONDS):
                await process.wait()
        except TimeoutError:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            process.kill()
    await process.wait()
