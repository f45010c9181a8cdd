"""Lets a user end a turn from outside it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class StopSignal:
    """Stops one turn's work with the model. Anything else in a turn runs to its end."""

    def __init__(self) -> None:
        self.requested = False
        self.interrupted = False
        """The request cut the turn short, so the turn itself tells the user that it was stopped."""
        self.targets: list[StopSignal] = []
        """In the turn of a /stop: the signals of the earlier turns that it asked to stop."""
        self._deadline: asyncio.Timeout | None = None

    def request(self) -> None:
        """Asks the turn to stop, whether its work with the model has begun or not."""
        self.requested = True
        if self._deadline and not self._deadline.expired():
            self.interrupted = True
            self._deadline.reschedule(0)

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """Raises TimeoutError when the time is up or a stop is requested, whichever is first."""
        if self.requested:
            self.interrupted = True
            raise TimeoutError
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
            self.interrupted = False  # the work ended before a request could act
        finally:
            self._deadline = None
