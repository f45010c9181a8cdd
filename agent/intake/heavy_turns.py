"""Which turns begin one at a time.

Twenty that began together would put twenty writes ahead of each of a light turn's.
"""

from contextlib import AbstractAsyncContextManager, nullcontext

from agent import commands
from messaging.events import Event, Message
from messaging.heavy_work import one_at_a_time

SLOW_TURN_SECONDS = 0.25
"""Short, since a slower one is waiting for the platform or for a child process."""
_READ_A_PRICE_HISTORY = ("chart", "history")


def place_in_queue(event: Event) -> AbstractAsyncContextManager[None]:
    """To be held for the whole turn. A light turn has no queue."""
    if not isinstance(event, Message):
        return nullcontext()
    if event.attachments:
        return one_at_a_time("file turns", SLOW_TURN_SECONDS)
    name, _ = commands.parse(event) or ("", "")
    if name in _READ_A_PRICE_HISTORY:
        return one_at_a_time("price history turns", SLOW_TURN_SECONDS)
    return nullcontext()
