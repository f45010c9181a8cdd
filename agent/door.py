"""What is settled as an event arrives, so that a flood or a giant never queues behind a turn."""

from agent.router import oversize
from messaging.events import Event, Flood, Message, Tap
from store.database import Transaction
from tools import limits
from tools.context import Services
from tools.limits import MINUTE, Window

_STOP = frozenset(["/stop", "stop", "roka", "rok", "रोक"])


def asks_to_stop(event: Event) -> bool:
    return isinstance(event, Message) and event.text.casefold().strip(" .!।") in _STOP


async def within_limits(services: Services, tx: Transaction, event: Message | Tap) -> Event | None:
    """The event to store. Past the sender's limit, that is one Flood a minute and then nothing."""
    allowed, user, now = services.settings.limits, event.conversation.user, services.clock()
    if isinstance(event, Tap):
        window = Window("limit_taps", user, allowed.taps_per_minute, MINUTE)
    else:
        window = Window("limit_messages", user, allowed.messages_per_minute, MINUTE)
        event = event.model_copy(update={"text": event.text[: allowed.message_characters + 1]})
    lifts_at = await limits.take(services.database, tx, window, now)
    if lifts_at is None:
        return event
    if await limits.take(
        services.database, tx, Window(f"told_{window.name}", user, 1, MINUTE), now
    ):
        return None
    return Flood(
        conversation=event.conversation, limit=window.name, cap=window.cap, lifts_at=lifts_at
    )


def lane_of(event: Event, key: str, services: Services) -> str:
    """Messages keep their conversation's order, and so do taps, but neither waits for the other."""
    if isinstance(event, Tap):
        return f"taps {event.conversation.key}"
    if isinstance(event, Flood) or oversize(event, services):
        return key
    return event.conversation.key
