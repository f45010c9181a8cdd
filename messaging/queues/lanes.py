"""Works through many queues at once, each in its own order."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

import structlog

from messaging.cancellation import cancel_and_wait, is_cancelled
from store.faults import log_failure

log = structlog.get_logger()

Key = TypeVar("Key", bound=Hashable)


def backoff(failures: int) -> float:
    """Seconds to wait after so many failures in a row."""
    return min(30.0, 0.25 * 2.0 ** min(failures - 1, 10))


class Lanes(Generic[Key]):
    """One task for each lane that has work. `step` does one item, or says that none is left."""

    def __init__(self, step: Callable[[Key], Awaitable[bool]]) -> None:
        self._step = step
        self._tasks: dict[Key, asyncio.Task[None]] = {}
        self._woken: set[Key] = set()

    def __contains__(self, lane: Key) -> bool:
        return lane in self._tasks

    def __len__(self) -> int:
        return len(self._tasks)

    def open(self) -> None:
        """Says that work may begin, which matters only to lanes that find their own."""

    def make_room(self, lane: Key) -> None:
        """Says that a lane is only waiting. This too matters only to lanes that find their own."""

    def wake(self, lane: Key) -> None:
        self._woken.add(lane)
        if lane not in self._tasks:
            self._tasks[lane] = asyncio.create_task(self._work(lane))

    async def drain(self, seconds: float) -> None:
        """Lets the lanes run dry, and cancels whatever is left when the time is up."""
        try:
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks.values())
        except TimeoutError:
            log.warning("stopping with work left, which resumes at the next start")
        finally:
            await cancel_and_wait(self._tasks.values())
            # One that is cancelled before it begins never gets to take itself off.
            self._tasks = {lane: task for lane, task in self._tasks.items() if not task.done()}

    async def _work(self, lane: Key) -> None:
        failures = 0
        try:
            while lane in self._woken and not is_cancelled():
                self._woken.discard(lane)
                try:
                    more = await self._step(lane)
                    failures = 0
                except Exception as error:
                    log_failure("a step failed and will be tried again", error)
                    if is_cancelled():  # its clean-up failed, as on a full disk
                        return
                    more, failures = True, failures + 1
                    await asyncio.sleep(backoff(failures))
                if more:
                    self._woken.add(lane)
        finally:
            del self._tasks[lane]
