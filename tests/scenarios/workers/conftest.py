"""A leader and a worker in the test's own process, each with a model of its own."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

import pytest

from bots.service import serve_as_worker
from bots.wiring import open_assistant
from market.sync.following import FollowingExchange
from tests.fakes.anthropic import FakeAnthropic
from tests.fakes.server import until


class RunningWorker:
    def __init__(self, bot, model):
        self.model, self._bot, self._stack = model, bot, AsyncExitStack()

    async def start(self, **options):
        """Starts the leader too, and returns once each knows of the other."""
        program = self._bot.program
        await self._bot.start()
        leaders = dict(program.options)
        self.url = program.use_new_port()
        program.options |= {"anthropic_base_url": self.model.url} | options
        settings, program.options = program.settings, leaders
        self.assistant = await self._stack.enter_async_context(
            open_assistant(settings, program.clock, program.tools, market=FollowingExchange)
        )
        self._stop = asyncio.Event()
        self.serving = asyncio.create_task(serve_as_worker(self.assistant, self._stop))
        self._stack.push_async_callback(lambda: self.serving)
        self._stack.callback(self._stop.set)
        await until(lambda: program.count("leases") == 2)
        await self.after_a_heartbeat()

    async def after_a_heartbeat(self):
        """Returns once both have renewed their leases."""
        leases = partial(self._bot.program.sql, "SELECT member, ends_at FROM leases")
        before = set(leases())
        await until(lambda: before.isdisjoint(leases()))

    async def stop(self):
        await self._stack.aclose()

    @property
    def exchange(self):
        return self.assistant.services.exchange


@pytest.fixture
async def worker(bot):
    async with FakeAnthropic() as model:
        running = RunningWorker(bot, model)
        yield running
        await running.stop()
