"""Lets a user end a turn from outside it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Brake:
    def __init__(self) -> None:
        self.pulled = False
        self._deadline: asyncio.Timeout | None = None

    def pull(self) -> None:
        self.pulled = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """Raises TimeoutError when the time is up or the brake is pulled, whichever is first."""
        if self.pulled:
            raise TimeoutError
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
        finally:
            self._deadline = None
