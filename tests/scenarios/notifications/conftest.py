"""The watcher's jobs, run when a test says so instead of by their timers."""

from contextlib import AsyncExitStack

import pytest

from agent.notifications.jobs import notification_jobs
from agent.notifications.notifier import Notifier
from bots.terminal.session import Session
from messaging.queues import outbox
from tests.harness import text_of


class Watch:
    def __init__(self, program, nepse):
        self._program, self._nepse, self._stack = program, nepse, None

    async def start(self):
        if self._stack is None:
            self._stack = AsyncExitStack()
            self.assistant = await self._stack.enter_async_context(self._program.assistant())
            self._jobs = [
                job
                for _, job in notification_jobs(Notifier(self.assistant.services, lambda _: None))
            ]

    async def stop(self):
        if stack := self._stack:
            self._stack = None
            await stack.aclose()

    async def say(self, line, user="me"):
        """Approves any card that it leads to."""
        await self.start()
        session = Session(self.assistant, user)
        turn = await session.say(line)
        buttons = [b for reply in turn.replies for b in reply.post.buttons if b.style == "positive"]
        return text_of(await session.tap(buttons[0].action) if buttons else turn)

    async def tap(self, notice, label, user="me"):
        [action] = [b.action for b in notice.post.buttons if label in b.label]
        return text_of(await Session(self.assistant, user).tap(action))

    async def at(self, moment, **prices):
        """Moves the clock and the exchange there, and returns the notices that fall due."""
        self._program.clock.set(moment)
        day, time = moment.split()
        if "11:00" <= time < "15:00" and prices:
            self._nepse.state, self._nepse.as_of = "OPEN", f"{day}T{time}:00"
        elif prices:
            self._nepse.state, self._nepse.as_of = "CLOSE", f"{day}T15:00:00"
        for symbol, price in prices.items():
            self._nepse.trade(symbol, **price if isinstance(price, dict) else {"price": price})
        await self.start()
        await self.assistant.services.exchange.refresh()
        for job in self._jobs * 2:  # running again must add nothing
            await job()
        return await self._collect()

    async def hears(self, moment, **prices):
        return [notice.post.body.text for notice in await self.at(moment, **prices)]

    async def _collect(self):
        database, now, notices = self.assistant.services.database, self._program.clock(), []
        while chats := await outbox.chats_due(database, "local", now, 1):
            queued = await outbox.next_broadcast(database, chats[0])
            notices.append(queued.outgoing)
            async with database.write() as tx:
                await outbox.remove(tx, queued)
        return notices


@pytest.fixture
async def watch(program, nepse):
    watcher = Watch(program, nepse)
    yield watcher
    await watcher.stop()
