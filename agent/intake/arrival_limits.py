"""The limits applied as an event arrives, so that one past a limit is refused without delay."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from agent import metrics
from agent.commands.general import asks_to_stop
from agent.intake.client_details import without_client
from agent.routing.files.held_pictures import READ_HELD
from config.clock import nepal_day
from messaging.channel import TryLater
from messaging.events import Event, Flood, Message, Tap
from messaging.queues import inbox, outbox
from store.cluster import Cluster
from store.database import Transaction
from tools.context import Services
from tools.results import Refusal
from tools.runtime import limits
from tools.runtime.limits import MINUTE, Window

_ROOM_FOR_NOTICES, _ROOM_FOR_TAPS = 2, 3
"""Times the limit on waiting messages. Saying "busy" is work too, so it has a bound of its own."""
_RETRY_SECONDS = 0.2


def oversize(message: Message, services: Services) -> Refusal | None:
    """The refusal for a message whose text or files are past the size limits, if they are."""
    limits = services.settings.limits
    if len(message.text) > limits.message_characters:
        return Refusal("limit_message_length", cap=limits.message_characters)
    sizes = [attachment.size for attachment in message.attachments]
    if sizes and min(sizes) > limits.file_bytes:  # if any fits, each file gets its own answer
        return Refusal("limit_file_size", cap=limits.file_bytes)
    return None


def no_room() -> TryLater:
    """The error that leaves an event with its platform, to be sent again."""
    metrics.count_turned_away("unacknowledged")
    return TryLater("events are arriving faster than they can be answered", _RETRY_SECONDS)


async def turns_to_stop(tx: Transaction, event: Event, services: Services) -> list[int]:
    """If it asks to stop, the inbox ids of its user's unanswered messages in its chat."""
    if isinstance(event, Message) and asks_to_stop(event) and not oversize(event, services):
        return await inbox.messages_from(tx, event.conversation, but=asks_to_stop)
    return []


class ArrivalLimiter:
    """Applies the limits on the backlog, and on each user's messages and taps a minute."""

    def __init__(self, services: Services, cluster: Cluster | None = None) -> None:
        self._services = services
        self._cluster = cluster
        self._limits = services.settings.limits
        self._room = 0
        """So many more can come in before the queues need counting again."""
        self._backlog = 0
        self._replies: dict[outbox.Chat, int] = {}

    async def require_room(self, tx: Transaction, events: Sequence[Message | Tap]) -> None:
        """Raises TryLater if the backlog is too long. Call it first, in the same `tx`."""
        cap = self._limits.waiting_messages
        self._room -= len(events)
        if self._room >= 0 and not (self._cluster and self._cluster.others):  # who use it up too
            self._backlog, self._replies = 0, {}
            return
        waiting, self._replies = await inbox.count(tx), await outbox.replies_by_chat(tx)
        self._room = cap - waiting - sum(self._replies.values()) - len(events)
        # A chat's undelivered replies count in full against it, and as one against the rest.
        self._backlog = waiting + len(self._replies)
        has_a_tap = any(isinstance(event, Tap) for event in events)
        if self._backlog >= cap * (_ROOM_FOR_TAPS if has_a_tap else _ROOM_FOR_NOTICES):
            raise no_room()

    async def admit_all(
        self, tx: Transaction, events: Sequence[Message | Tap]
    ) -> list[Event | None]:
        """What to store for each. Past a limit, that is one Flood a minute and then nothing."""
        now = self._services.clock()
        admitted = [self._by_backlog(event, now) for event in events]

        rates = {
            n: self._rate_of(e) for n, e in enumerate(admitted) if isinstance(e, Message | Tap)
        }
        for n, lifts_at in (await self._too_many(tx, rates, now)).items():
            conversation, rate = events[n].conversation, rates[n]
            admitted[n] = Flood(
                conversation=conversation, limit=rate.name, cap=rate.cap, lifts_at=lifts_at
            )

        notices = {}
        for n, flood in enumerate(admitted):
            if isinstance(flood, Flood):
                metrics.count_turned_away(flood.limit)
                notices[n] = Window.of_user(
                    f"told_{flood.limit}", flood.conversation.user, 1, MINUTE
                )
        for n in await self._too_many(tx, notices, now):
            admitted[n] = None
        return admitted

    def _by_backlog(self, event: Message | Tap, now: datetime) -> Event | None:
        allowed, conversation, is_a_tap = self._limits, event.conversation, isinstance(event, Tap)
        chat = outbox.Chat(conversation.address.platform, conversation.address.chat)
        own = self._replies.get(chat, 0)
        fullness = (self._backlog + max(own - 1, 0)) / allowed.waiting_messages
        self._replies[chat], self._backlog = own + 1, self._backlog + (not own)
        if own >= allowed.waiting_messages * (_ROOM_FOR_TAPS if is_a_tap else _ROOM_FOR_NOTICES):
            metrics.count_turned_away("flooded_chat")
            return None
        if isinstance(event, Tap):
            return event
        if fullness >= 1:
            cap = allowed.waiting_messages
            return Flood(conversation=conversation, limit="busy", cap=cap, lifts_at=now)
        longest = allowed.message_characters
        event = event.model_copy(update={"text": event.text[: longest + 1]})
        return without_client(event, nepal_day(now), longest)

    def _rate_of(self, event: Message | Tap) -> Window:
        user = event.conversation.user
        if isinstance(event, Tap):
            return Window.of_user("limit_taps", user, self._limits.taps_per_minute, MINUTE)
        return Window.of_user("limit_messages", user, self._limits.messages_per_minute, MINUTE)

    async def _too_many(
        self, tx: Transaction, windows: Mapping[int, Window], now: datetime
    ) -> dict[int, datetime]:
        """Counts one in each window. Returns those that were full, with when they will not be."""
        lifts = await limits.take_in_turn(self._services.database, tx, [*windows.values()], now)
        return {n: lifts_at for n, lifts_at in zip(windows, lifts, strict=True) if lifts_at}


def lane_of(event: Event, key: str, services: Services) -> str:
    """Messages keep their conversation's order, and so do taps, but neither waits for the other."""
    if isinstance(event, Tap):
        # Having pictures read is work for the model: /stop must reach it, and no tap wait for it.
        is_like_a_message = event.action == READ_HELD
        return event.conversation.key if is_like_a_message else f"taps {event.conversation.key}"
    if isinstance(event, Flood):
        return key
    # An album's files stay in one lane, where the first finds the others.
    if oversize(event, services) and not any(file.album for file in event.attachments):
        return key
    return event.conversation.key
