"""Lets callers that come at the same moment share one run of a job, such as one commit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from messaging.queues.slots import Slots

Item = TypeVar("Item")

MOST_ITEMS = 100
SLOW_SECONDS = 0.05
"""After this, the next batch runs beside a slow one instead of waiting for it."""


class _Batch(Generic[Item]):
    def __init__(self, first: Item) -> None:
        self.items = [first]
        self.ended = asyncio.Event()
        self.succeeded = False


class Batches(Generic[Item]):
    """An item runs at once if nothing is running. Otherwise it runs with all that came meanwhile.

    If a batch of several fails, each of its items runs again alone, so that only the one at fault
    gets the error. The job must therefore be safe to repeat.
    """

    def __init__(self, job: Callable[[Sequence[Item]], Awaitable[None]]) -> None:
        self._job = job
        self._slot = Slots(1, SLOW_SECONDS)
        self._filling: _Batch[Item] | None = None

    async def run(self, item: Item) -> None:
        if (batch := self._filling) and len(batch.items) < MOST_ITEMS:
            batch.items.append(item)
            await batch.ended.wait()
        else:
            batch = self._filling = _Batch(item)
            try:
                await self._run_batch(batch)
            except Exception:
                if len(batch.items) == 1:
                    raise
        if not batch.succeeded:
            await self._job([item])

    async def _run_batch(self, batch: _Batch[Item]) -> None:
        try:
            async with self._slot.take():
                self._close(batch)
                await self._job(batch.items)
            batch.succeeded = True
        finally:
            self._close(batch)
            batch.ended.set()

    def _close(self, batch: _Batch[Item]) -> None:
        if self._filling is batch:
            self._filling = None
