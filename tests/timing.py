"""Time-outs that end when a test says so, however fast or slow the machine is."""

import asyncio
from contextlib import asynccontextmanager

NEVER = 3601
"""Seconds that no test waits for, and that none of the program's own time-outs has."""


class Deadlines:
    """Every `asyncio.timeout` of NEVER seconds. Set a limit to that, and `expire` it."""

    def __init__(self, monkeypatch):
        self.begun, self.open = 0, []
        self._timeout = timeout = asyncio.timeout
        monkeypatch.setattr(
            asyncio, "timeout", lambda delay: self._kept() if delay == NEVER else timeout(delay)
        )

    @asynccontextmanager
    async def _kept(self):
        async with self._timeout(NEVER) as deadline:
            self.begun += 1
            self.open.append(deadline)
            try:
                yield deadline
            finally:
                self.open.remove(deadline)

    def expire(self):
        assert self.open
        for deadline in self.open:
            deadline.reschedule(0)


async def skip(seconds):
    """Moves the clock of this test's event loop forward, and lets what is then due run."""
    loop = asyncio.get_running_loop()
    before = loop.time
    loop.time = lambda: before() + seconds
    for _ in range(10):
        await asyncio.sleep(0)
