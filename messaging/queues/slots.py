"""A limit on requests in flight that slow requests cannot use up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Slots:
    """A semaphore whose holder stops counting after a while, so that it holds up nobody."""

    def __init__(self, count: int, slow_after_seconds: float) -> None:
        self._semaphore = asyncio.Semaphore(count)
        self._seconds = slow_after_seconds

    def are_taken(self) -> bool:
        return self._semaphore.locked()

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        await self._semaphore.acquire()
        is_counted = True

        def release() -> None:
            nonlocal is_counted
            if is_counted:
                is_counted = False
                self._semaphore.release()

        timer = asyncio.get_running_loop().call_later(self._seconds, release)
        try:
            yield
        finally:
            timer.cancel()
            release()
