"""What is settled as an event arrives, so that a flood or a giant never queues behind a turn."""

from agent import metrics
from agent.router import oversize
from messaging import inbox, outbox
from messaging.events import Address, Event, Flood, Message, Tap
from store.database import Transaction
from tools import limits
from tools.context import Services
from tools.limits import MINUTE, Window

_STOP = frozenset(["/stop", "stop", "roka", "rok", "रोक"])
_ROOM_FOR_NOTICES, _ROOM_FOR_TAPS = 2, 3
"""Times the limit on waiting messages. Saying "busy" is work too, so it has a bound of its own."""


def asks_to_stop(event: Event) -> bool:
    return isinstance(event, Message) and event.text.casefold().strip(" .!।") in _STOP


class Door:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._limits = services.settings.limits
        self._room = 0
        """So many more can come in before the queues need counting again."""

    async def admit(self, tx: Transaction, event: Message | Tap) -> Event | None:
        """The event to store. Past a limit, that is one Flood a minute and then nothing."""
        allowed, now = self._limits, self._services.clock()
        conversation, is_a_tap = event.conversation, isinstance(event, Tap)
        fullness = await self._backlog(tx, conversation.address) / allowed.waiting_messages
        if fullness >= (_ROOM_FOR_TAPS if is_a_tap else _ROOM_FOR_NOTICES):
            metrics.count_turned_away("overloaded")
            return None
        if fullness >= 1 and not is_a_tap:
            busy = Flood(
                conversation=conversation, limit="busy", cap=allowed.waiting_messages, lifts_at=now
            )
            return await self._once_a_minute(tx, busy)

        if isinstance(event, Tap):
            window = Window("limit_taps", conversation.user, allowed.taps_per_minute, MINUTE)
        else:
            cap, longest = allowed.messages_per_minute, allowed.message_characters
            window = Window("limit_messages", conversation.user, cap, MINUTE)
            event = event.model_copy(update={"text": event.text[: longest + 1]})
        lifts_at = await limits.take(self._services.database, tx, window, now)
        if lifts_at is None:
            return event
        flood = Flood(
            conversation=conversation, limit=window.name, cap=window.cap, lifts_at=lifts_at
        )
        return await self._once_a_minute(tx, flood)

    async def _once_a_minute(self, tx: Transaction, flood: Flood) -> Flood | None:
        metrics.count_turned_away(flood.limit)
        told = Window(f"told_{flood.limit}", flood.conversation.user, 1, MINUTE)
        already = await limits.take(self._services.database, tx, told, self._services.clock())
        return None if already else flood

    async def _backlog(self, tx: Transaction, address: Address) -> int:
        """One chat's undelivered replies count in full against it, and as one against the rest."""
        if self._room > 0:
            self._room -= 1
            return 0
        events, replies = await inbox.count(tx), await outbox.replies_by_chat(tx)
        self._room = self._limits.waiting_messages - events - sum(replies.values()) - 1
        own = replies.pop(outbox.Chat(address.platform, address.chat), 0)
        return events + own + len(replies)


def lane_of(event: Event, key: str, services: Services) -> str:
    """Messages keep their conversation's order, and so do taps, but neither waits for the other."""
    if isinstance(event, Tap):
        return f"taps {event.conversation.key}"
    if isinstance(event, Flood) or oversize(event, services):
        return key
    return event.conversation.key
