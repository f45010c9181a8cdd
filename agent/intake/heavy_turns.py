"""Which turns begin one at a time.

Twenty that began together would put twenty writes ahead of each of a light turn's.
"""

from contextlib import AbstractAsyncContextManager, nullcontext

from agent import commands
from agent.routing.taps.command_buttons import command_of
from messaging.events import Event, Message, Tap
from messaging.heavy_work import one_at_a_time
from messaging.replies import is_a_step

SLOW_TURN_SECONDS = 0.25
"""Short, since a slower one is waiting for the platform or for a child process."""
_READ_MANY_PRICES = ("chart", "history", "screen")
_LONG_ARGUMENT = 500
"""Characters. Reading them is linear, but thousands cost as much as a whole light turn."""


def is_heavy(event: Event) -> bool:
    return _queue_of(event) is not None


def place_in_queue(event: Event) -> AbstractAsyncContextManager[None]:
    """To be held for the whole turn. A light turn has no queue."""
    queue = _queue_of(event)
    return one_at_a_time(queue, SLOW_TURN_SECONDS) if queue else nullcontext()


def _queue_of(event: Event) -> str | None:
    if isinstance(event, Message) and event.attachments:
        return "file turns"
    name, argument = _command_in(event)
    if len(argument) > _LONG_ARGUMENT:
        return "long commands"
    return "price history turns" if name in _READ_MANY_PRICES else None


def _command_in(event: Event) -> tuple[str, str]:
    if isinstance(event, Message):
        return commands.parse(event) or ("", "")
    if isinstance(event, Tap) and is_a_step(event.action):
        return command_of(event)
    return "", ""
