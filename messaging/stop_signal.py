"""Lets a user end a turn from outside it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class StopSignal:
    """Stops one turn's work with the model. Anything else in a turn runs to its end."""

    def __init__(self) -> None:
        self.pulled = False
        self.took_hold = False
        """The pull cut the turn short, so the turn itself tells the user that it was stopped."""
        self.ahead: list[StopSignal] = []
        """In the turn of a request to stop: the brakes that it pulled as it arrived."""
        self._deadline: asyncio.Timeout | None = None

    def pull(self) -> None:
        self.pulled = True
        if self._deadline and not self._deadline.expired():
            self.took_hold = True
            self._deadline.reschedule(0)

    @asynccontextmanager
    async def within(self, seconds: float) -> AsyncIterator[None]:
        """Raises TimeoutError when the time is up or the brake is pulled, whichever is first."""
        if self.pulled:
            self.took_hold = True
            raise TimeoutError
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
            self.took_hold = False  # the work ended before a pull could act
        finally:
            self._deadline = None
