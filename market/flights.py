"""Lets any number of askers share one request."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

import structlog

from messaging.cancellation import cancel_and_wait

log = structlog.get_logger()


class Flights:
    def __init__(self) -> None:
        self._running: dict[str, asyncio.Task[None]] = {}

    async def join(
        self, name: str, start: Callable[[], Coroutine[Any, Any, None]], patience: float | None
    ) -> None:
        """Starts the work unless it is under way, and waits a while. It outlives the wait."""
        if name not in self._running:
            self._running[name] = asyncio.create_task(self._fly(name, start))
        await asyncio.wait([self._running[name]], timeout=patience)

    async def cancel(self) -> None:
        await cancel_and_wait(self._running.values())

    async def _fly(self, name: str, start: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            await start()
        except Exception:
            log.exception("market data could not be fetched", what=name)
        finally:
            del self._running[name]
