"""Puts events in the inbox as they arrive, with few writes however many come at once."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from agent.commands.general import asks_to_stop
from agent.intake.arrival_limits import ArrivalLimiter, lane_of, turns_to_stop
from agent.intake.stops import Stops
from agent.parsing.broker_texts import is_from_a_broker
from messaging.channel import KeepsMessages
from messaging.events import Event, Message, Tap
from messaging.queues import inbox
from messaging.queues.batches import Batches
from messaging.queues.inbox import Waiting
from store import scopes
from store.cluster import Cluster
from store.database import Transaction
from tools.context import Services

Arrival: TypeAlias = tuple[str, Message | Tap]
"""An event, and the key by which a second copy of it is known."""

LOCK_SECONDS = 0.5
"""How long several users' events wait together for their locks, before each is stored alone."""
_LARGE_FILE_BYTES = 250_000


class Stored(NamedTuple):
    """An event that is now in the inbox."""

    lane: str
    waiting: Waiting | None = None
    """None for a duplicate."""
    stops: Sequence[int] = ()
    """The inbox ids of the turns that it asks to stop."""


class Arrivals:
    """Drops duplicates, applies the arrival limits, and stores what is left."""

    def __init__(
        self,
        services: Services,
        cluster: Cluster | None,
        stops: Stops,
        keepers: Mapping[str, KeepsMessages],
        on_stored: Callable[[Stored], None],
    ) -> None:
        self._services = services
        self._database = services.database
        self._limiter = ArrivalLimiter(services, cluster)
        self._stops = stops
        self._keepers = keepers
        self._on_stored = on_stored
        self._batches = Batches(self._store_together)
        self._senders: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def store(self, arrivals: Sequence[Arrival]) -> None:
        """Stores all the events or none. Raises TryLater if the platform must send them again."""
        if len(arrivals) > 1:
            await self._write(arrivals)
            return
        [(_, event)] = arrivals
        # Batches may overtake each other, so a sender is in only one at a time.
        async with self._senders.setdefault(event.conversation.user, asyncio.Lock()):
            if self._brings_a_large_file(event):
                await self._write(arrivals)
            else:
                await self._batches.run(arrivals[0])

    def _brings_a_large_file(self, event: Event) -> bool:
        """Only a platform that keeps its own messages has a file's bytes to store with it."""
        if isinstance(event, Message) and event.conversation.address.platform in self._keepers:
            return sum(file.size for file in event.attachments) > _LARGE_FILE_BYTES
        return False

    async def _store_together(self, arrivals: Sequence[Arrival]) -> None:
        await self._write(arrivals, LOCK_SECONDS if len(arrivals) > 1 else None)

    async def _write(self, arrivals: Sequence[Arrival], lock_seconds: float | None = None) -> None:
        senders = {scopes.of_user(event.conversation.user) for _, event in arrivals}
        async with (
            asyncio.timeout(lock_seconds) as patience,
            self._database.write(*senders, urgent=True) as tx,
        ):
            patience.reschedule(None)
            await self._limiter.require_room(tx, [event for _, event in arrivals])
            stored = await self._put_unseen(tx, arrivals)
        for each in stored:
            self._on_stored(each)

    async def _put_unseen(self, tx: Transaction, arrivals: Sequence[Arrival]) -> list[Stored]:
        now = self._services.clock()
        keyed = [(self._database.pseudonym("event", key), event) for key, event in arrivals]
        unseen = await inbox.mark_seen(tx, [key for key, _ in keyed], now)
        stored: list[Stored] = []
        ordinary: list[Arrival] = []
        for key, event in keyed:
            if key not in unseen:  # its first copy's commit may have gone unheard
                stored.append(Stored(lane_of(event, key, self._services)))
                continue
            unseen.remove(key)
            if isinstance(event, Message) and asks_to_stop(event):
                stored += await self._put_admitted(tx, ordinary, now)  # it looks for them there
                stored += await self._put_stop(tx, key, event, now)
                ordinary = []
            else:
                ordinary.append((key, event))
        return stored + await self._put_admitted(tx, ordinary, now)

    async def _put_stop(
        self, tx: Transaction, key: str, stop: Message, now: datetime
    ) -> list[Stored]:
        turns = await turns_to_stop(tx, stop, self._services)
        # No limit may keep a user from stopping a turn, and each turn lets only one stop past them.
        if turns and await self._stops.any_goes_on(tx, turns):
            text = "/stop" if is_from_a_broker(stop.text) else stop.text
            # What it quotes may hold a broker's client's name too.
            stop = stop.model_copy(update={"text": text, "quoted": ""})
            stored = await self._put(tx, [(key, stop)], now)
        else:
            stored = await self._put_admitted(tx, [(key, stop)], now)
        for each in stored:
            if turns and each.waiting:
                await self._stops.store(tx, turns, asked_by=each.waiting.id)
        return [each._replace(stops=turns) for each in stored]

    async def _put_admitted(
        self, tx: Transaction, arrivals: Sequence[Arrival], now: datetime
    ) -> list[Stored]:
        admitted = await self._limiter.admit_all(tx, [event for _, event in arrivals])
        keyed = zip((key for key, _ in arrivals), admitted, strict=True)
        return await self._put(tx, [(key, event) for key, event in keyed if event], now)

    async def _put(
        self, tx: Transaction, keyed: Sequence[tuple[str, Event]], now: datetime
    ) -> list[Stored]:
        in_lanes = [(event, lane_of(event, key, self._services)) for key, event in keyed]
        rows = await inbox.put_all(tx, in_lanes, now)
        for event, _ in in_lanes:
            keeper = self._keepers.get(event.conversation.address.platform)
            if keeper and isinstance(event, Message):
                await keeper.keep(tx, event)
        return [Stored(lane, row) for (_, lane), row in zip(in_lanes, rows, strict=True)]
