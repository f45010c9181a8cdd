"""Lets concurrent callers share one request."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from messaging.cancellation import cancel_and_wait
from store.faults import log_failure


class SingleFlight:
    """Runs at most one task for each key, and lets any number of callers wait for it."""

    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[None]] = {}
        self._started: dict[str, float] = {}

    async def join(
        self, name: str, start: Callable[[], Coroutine[Any, Any, None]], patience: float | None
    ) -> None:
        """Starts the work unless it is running, and waits for it. It goes on after a time-out.

        `patience` counts from the work's start, so nobody waits for what is known to be slow.
        """
        if name not in self._running:
            self._running[name] = asyncio.create_task(self._run(name, start))
            self._started[name] = time.monotonic()
        if patience is not None:
            patience = max(0, self._started[name] + patience - time.monotonic())
        await asyncio.wait([self._running[name]], timeout=patience)

    async def cancel(self) -> None:
        await cancel_and_wait(self._running.values())

    async def _run(self, name: str, start: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            await start()
        except Exception as error:
            log_failure("market data could not be fetched", error, what=name)
        finally:
            del self._running[name], self._started[name]
