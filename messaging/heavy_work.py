"""A queue for work that costs the event loop as much as several plain turns.

A crowd of it would otherwise fill the loop and the queue for the database, ahead of a light turn.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from messaging.queues.slots import Slots
from messaging.time_limits import queued_for

# A semaphore belongs to one event loop, and is kept only while some work uses it.
_queues: WeakValueDictionary[object, Slots] = WeakValueDictionary()


@asynccontextmanager
async def one_at_a_time(kind: str, slow_after_seconds: float = 1) -> AsyncIterator[None]:
    """Each kind of work has a queue of its own. Once one is slow, the next begins beside it."""
    slots = _queues.setdefault((asyncio.get_running_loop(), kind), Slots(1, slow_after_seconds))
    async with queued_for(slots.take()):
        yield
