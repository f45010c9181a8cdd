"""A time limit that does not run while its work waits behind other users' work."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
)
from contextvars import ContextVar


class _Limit:
    def __init__(self, timeout: asyncio.Timeout) -> None:
        self.is_open = True
        self._timeout = timeout
        self._waiters = 0
        self._seconds_left = 0.0

    @contextmanager
    def paused(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        if not self._waiters and self._can_move():
            self._seconds_left = (self._timeout.when() or 0) - loop.time()
            self._timeout.reschedule(None)
        self._waiters += 1
        try:
            yield
        finally:
            self._waiters -= 1
            if not self._waiters and self._can_move():
                self._timeout.reschedule(loop.time() + self._seconds_left)

    def _can_move(self) -> bool:
        """Whether the deadline can still change. A task begun inside the limit may outlive it."""
        return self.is_open and not self._timeout.expired()


_limit: ContextVar[_Limit | None] = ContextVar("limit", default=None)


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    """As `asyncio.timeout`, but the waits of `queued_for` are not counted."""
    async with asyncio.timeout(seconds) as timeout:
        token = _limit.set(limit := _Limit(timeout))
        try:
            yield
        finally:
            limit.is_open = False
            _limit.reset(token)


@asynccontextmanager
async def queued_for(place: AbstractAsyncContextManager[object]) -> AsyncIterator[None]:
    """Holds a lock or a semaphore. Whoever holds it meanwhile must have a time limit too."""
    async with AsyncExitStack() as held:
        with limit.paused() if (limit := _limit.get()) else nullcontext():
            await held.enter_async_context(place)
        yield
