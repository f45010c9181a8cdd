"""Runs the real program against the fakes."""

import asyncio
import os
import sqlite3
import sys
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from datetime import datetime, timedelta
from pathlib import Path

import aiohttp
import pytest
from pydantic import SecretStr

from bots.service import serve
from bots.terminal.session import Session
from bots.wiring import open_assistant
from config.clock import NEPAL
from config.settings import Settings
from messaging.events import Attachment
from tests.fakes.anthropic import API_KEY
from tests.fakes.server import until
from tests.ports import reserved_port
from tests.postgres import Client
from tools.registry import TOOLS

ASHA, BIKASH, CHANDRA = 4242001, 4242002, 4242003
NOWHERE = "http://127.0.0.1:9"
_ADDRESSES = [n for n, f in Settings.model_fields.items() if n.endswith("_url") and f.default]
NO_ADDRESSES = dict.fromkeys(_ADDRESSES, NOWHERE)
_UNPREFIXED = [name for name, field in Settings.model_fields.items() if field.validation_alias]


class Clock:
    """Friday 21 August 2026, an hour after the close, until a test moves it."""

    def __init__(self):
        self.now = datetime(2026, 8, 21, 16, 0, tzinfo=NEPAL)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)

    def set(self, text):
        self.now = datetime.fromisoformat(text).replace(tzinfo=NEPAL)


def text_of(turn):
    return "\n".join(reply.post.body.text for reply in turn.replies)


async def fetch(url):
    """The status and the body; or None and nothing, while no server is there."""
    try:
        async with aiohttp.request("GET", url) as response:
            return response.status, await response.text()
    except aiohttp.ClientConnectorError:
        return None, ""


class Program:
    """One installation. Change `options`, `limits` or `tools` before starting it."""

    def __init__(self, home, clock, nepse, model):
        self.home, self.clock = home, clock
        self._cleanup, self._client = ExitStack(), None
        self.options = NO_ADDRESSES | nepse.settings()
        self.options |= {"anthropic_api_key": API_KEY, "anthropic_base_url": model.url}
        self.options |= {"home": home, "access": "open", "pace_sending": False}
        self.limits = {"drain_seconds": 0.2}
        self.tools = dict(TOOLS)
        self.use_new_port()

    def use_new_port(self):
        """Whatever is started from now on serves HTTP on a port of its own. Returns its address."""
        self.options["http_port"] = self._cleanup.enter_context(reserved_port())
        return self.url

    def use_postgres(self, server, template="migrated"):
        """Whatever is started from now on has a new database on the server."""
        url = self.options["database_url"] = self._cleanup.enter_context(server.database(template))
        self._client = self._cleanup.enter_context(Client(url))

    def close(self):
        self._cleanup.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.options['http_port']}"

    @property
    def settings(self):
        return Settings(_env_file=None, limits=self.limits, **self.options)

    def assistant(self):
        return open_assistant(self.settings, self.clock, self.tools)

    @asynccontextmanager
    async def terminal(self, user="me"):
        async with self.assistant() as assistant:
            yield Session(assistant, user)

    async def say(self, text, user="me"):
        async with self.terminal(user) as session:
            return text_of(await session.say(text))

    async def send(self, *paths, text="", user="me"):
        """Sends files, approves each card, and returns all that was said."""
        files = tuple(Attachment(reference=str(path), name=path.name, size=1) for path in paths)
        async with self.terminal(user) as session:
            turns = [await session.say(text, files)]
            buttons = [button for reply in turns[0].replies for button in reply.post.buttons]
            turns += [await session.tap(b.action) for b in buttons if b.style == "positive"]
        return "\n".join(map(text_of, turns))

    async def holdings(self, user="me", **arguments):
        portfolio = await self.call("get_portfolio", user=user, **arguments)
        return {h["symbol"]: (h["quantity"], h["wacc"]) for h in portfolio["holdings"]}

    async def call(self, name, /, user="me", yes=False, **arguments):
        async with self.terminal(user) as session:
            outcome, turn = await session.call(name, arguments)
            if yes and outcome.status == "awaiting_approval":
                outcome = await session.approve(turn)
            return outcome.payload

    def sql(self, query, *values):
        """Write it for both databases, with `?` for values. The rows come as SQLite gives them."""
        url = Settings.model_construct(**self.options | self._database_option).database
        if url.startswith("postgres"):
            return self._client.rows(query, values)
        path = url.removeprefix("sqlite:///")
        with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
            return connection.execute(query, values).fetchall()

    @property
    def _database_option(self):
        url = self.options.get("database_url")
        return {"database_url": url and SecretStr(url)}

    async def change(self, query, *values):
        """Off the event loop, since a running bot may hold the write lock and need the loop."""
        await asyncio.to_thread(self.sql, query, *values)

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]

    @property
    def environment(self):
        given = {name: value for name, value in self.options.items() if value is not None}
        given |= {f"limits__{name}": value for name, value in self.limits.items()}
        named = {
            (name if name in _UNPREFIXED else f"mitra_{name}").upper(): str(value)
            for name, value in given.items()
        }
        system = {"PATH": os.environ["PATH"], "PYTHONUTF8": "1", "TMPDIR": str(self.home)}
        return system | {"PYTHONPATH": str(Path(__file__).parents[1])} | named

    async def spawn(self, *arguments, **streams):
        self.home.mkdir(exist_ok=True)
        command = (sys.executable, "-m", "bots", *map(str, arguments))
        return await asyncio.create_subprocess_exec(
            *command, env=self.environment, cwd=self.home, **streams
        )

    async def shell(self, *arguments, typed=""):
        """Runs the command line in a process of its own: its exit code, output and errors."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await self.spawn(*arguments, **pipes)
        output, errors = await process.communicate(typed.encode())
        return process.returncode, output.decode(), errors.decode()


class Bot:
    """The running service, on one platform. It starts when it is first spoken to."""

    def __init__(self, program, chat):
        self.program, self.chat = program, chat
        program.options |= chat.settings()
        self._stack = None

    async def start(self):
        if self._stack is None:
            self._stack = AsyncExitStack()
            self.assistant = await self._stack.enter_async_context(self.program.assistant())
            self._stop = asyncio.Event()
            self.serving = asyncio.create_task(serve(self.assistant, self._stop))
            await until(lambda: self.chat.connected or self.serving.done())

    async def stop(self):
        if self._stack is not None:
            stack, self._stack = self._stack, None
            async with stack:
                self._stop.set()
                await self.serving

    async def restart(self):
        await self.stop()
        await self.start()

    def is_quiet(self):
        if self.serving.done():
            self.serving.result()
        busy = "SELECT id FROM inbox WHERE lane IS NOT NULL UNION ALL SELECT id FROM outbox"
        return self.chat.idle and not self.program.sql(busy)

    async def after(self, action):
        """The messages that appear once the action has been dealt with."""
        await self.start()
        before = {shown.id for shown in self.chat.shown}  # not a count, as drafts get deleted
        await action
        await until(self.is_quiet)
        return [shown for shown in self.chat.shown if shown.id not in before]

    async def say(self, text, person=ASHA, **more):
        return await self.after(self.chat.say(person, text, **more))

    async def command(self, line, person=ASHA, **more):
        return await self.after(self.chat.command(person, line, **more))

    async def tap(self, card, label, person=ASHA):
        """`label` can also be a button's data, for one that the card no longer shows."""
        return await self.after(self.chat.tap(person, card, card.buttons.get(label, label)))

    async def notice(self, words):
        await until(lambda: any(words in notice for notice in self.chat.notices))


def on(*platforms):
    """Runs a test on these platforms, instead of on Telegram, Slack's Socket Mode and the web."""
    return pytest.mark.parametrize("chat", platforms, indirect=True)


EVERYWHERE = on("telegram", "slack", "slack over http", "web")
