"""Delivers the outbox: in order within a chat, within the flood limits, at least once.

Each chat's replies have a lane of their own. A platform's broadcasts share one, and give way.
In a cluster any member may claim a chat's next reply, and only the leader sends broadcasts.
"""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from itertools import count

import structlog

from config.clock import Clock
from messaging.cancellation import cancel_and_wait
from messaging.channel import Sender, TryLater
from messaging.events import Address
from messaging.queues import outbox
from messaging.queues.claims import ClaimedLanes
from messaging.queues.delivery import Delivery
from messaging.queues.lanes import Lanes, backoff
from messaging.queues.outbox import Chat, Queued
from messaging.queues.pacer import Pacer
from messaging.replies import Outgoing
from store.cluster import Cluster
from store.database import Database

log = structlog.get_logger()

BROADCASTS_AT_ONCE = 4
_BROADCASTS_DUE = "broadcasts"
_CHATS_IN_A_BATCH = 200
_SLOW_SECONDS = 1
"""After this, the other broadcasts go on without waiting for one."""
_SHORTEST_DELAY, _LONGEST_DELAY = timedelta(seconds=5), timedelta(minutes=15)


class _ReplyFirst(Exception):
    """The chat has a reply on its way."""


class Dispatcher:
    """Delivers the outbox, in order for each chat, with replies ahead of broadcasts."""

    def __init__(
        self,
        database: Database,
        channels: Mapping[str, Sender],
        clock: Clock,
        *,
        paced: bool,
        cluster: Cluster | None = None,
    ) -> None:
        self._database = database
        self._clock = clock
        self._deliveries = {
            platform: Delivery(database, sender, clock, paced=paced, cluster=cluster)
            for platform, sender in channels.items()
        }
        self._cluster = cluster
        self._replies = (
            ClaimedLanes(self._reply_next, cluster, outbox.SHARED, channels)
            if cluster
            else Lanes(self._reply_next)
        )
        self._broadcasts = Lanes(self._broadcast_batch)
        self._gave_way: set[Chat] = set()
        self._slow: dict[Chat, asyncio.Task[bool]] = {}
        self._finishing = Lanes(self._finish_slow)
        if cluster:
            cluster.subscribe(_BROADCASTS_DUE, self._wake_broadcasts)

    def wake(self, replies: Iterable[Outgoing]) -> None:
        for outgoing in replies:
            address = outgoing.address
            if address.platform not in self._deliveries:
                continue
            if outgoing.due_at is None:
                self._replies.wake(Chat(address.platform, address.chat))
            elif outgoing.due_at <= self._clock():
                self._wake_broadcasts(address.platform)

    def _wake_broadcasts(self, platform: str) -> None:
        cluster = self._cluster
        if cluster is None or cluster.leader == cluster.member:
            if platform in self._deliveries:
                self._broadcasts.wake(platform)
        elif cluster.leader:
            cluster.publish(_BROADCASTS_DUE, platform, to=cluster.leader)

    def pacer(self, platform: str) -> Pacer:
        return self._deliveries[platform].pacer

    def is_replying(self, address: Address) -> bool:
        return Chat(address.platform, address.chat) in self._replies

    def open(self) -> None:
        """From now on, in a cluster, it claims the replies that anyone has queued."""
        self._replies.open()

    async def resume(self) -> None:
        for chat in await outbox.chats(self._database, self._deliveries):
            self._replies.wake(chat)
        for platform in self._deliveries:
            self._wake_broadcasts(platform)

    async def drain(self, seconds: float) -> None:
        """Each kind can wake the other, with a fallback or by clearing the way."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        kinds = (self._replies, self._broadcasts, self._finishing)
        while any(kinds):
            left = max(0, deadline - loop.time())
            await asyncio.gather(*(lanes.drain(left) for lanes in kinds))
        await cancel_and_wait(self._slow.values())  # those whose lane never got to begin

    async def _reply_next(self, chat: Chat) -> bool:
        member = self._cluster.member if self._cluster else None
        queued = await outbox.oldest(self._database, chat, member)
        if queued is None:
            if chat in self._gave_way:
                self._gave_way.remove(chat)
                self._broadcasts.wake(chat.platform)
            return False
        delivery = self._deliveries[chat.platform]
        for failures in count(1):
            try:
                self.wake(await delivery.deliver(queued, delivery.pacer.book))
                break
            except TryLater as delay:
                log.warning("delivery is delayed", platform=chat.platform, reason=str(delay))
                await asyncio.sleep(delay.seconds or backoff(failures))
        return not queued.is_last or chat in self._gave_way

    async def _broadcast_batch(self, platform: str) -> bool:
        """One message to each of the chats that have waited longest."""
        slow = set(self._slow)
        most = _CHATS_IN_A_BATCH + len(slow)
        waiting = await outbox.chats_due(self._database, platform, self._clock(), most)
        due = [chat for chat in waiting if chat not in slow]

        async def work_through(chats: Iterator[Chat]) -> bool:
            return any([await self._broadcast_unless_slow(chat) for chat in chats])

        chats = iter(due)
        async with asyncio.TaskGroup() as group:
            hands = [group.create_task(work_through(chats)) for _ in due[:BROADCASTS_AT_ONCE]]
        return any(hand.result() for hand in hands)

    async def _broadcast_unless_slow(self, chat: Chat) -> bool:
        """A slow one is left to finish in a lane of its own."""
        sending = asyncio.create_task(self._broadcast_next(chat))
        try:
            await asyncio.wait([sending], timeout=_SLOW_SECONDS)
        except asyncio.CancelledError:
            await cancel_and_wait([sending])
            raise
        if sending.done():
            return sending.result()
        self._slow[chat] = sending
        self._finishing.wake(chat)
        return False

    async def _finish_slow(self, chat: Chat) -> bool:
        if sending := self._slow.get(chat):
            try:
                if await sending:
                    self._broadcasts.wake(chat.platform)
            finally:
                del self._slow[chat]
        return False

    async def _broadcast_next(self, chat: Chat) -> bool:
        queued = await outbox.next_broadcast(self._database, chat)
        if queued is None:
            return True
        if queued.not_before and queued.not_before > self._clock():
            await outbox.postpone(self._database, chat, queued.not_before)  # those behind it
            return True
        try:
            self.wake(await self._deliveries[chat.platform].deliver(queued, self._spare_place))
        except _ReplyFirst:
            return False
        except TryLater as delay:
            log.warning("a broadcast is postponed", platform=chat.platform, reason=str(delay))
            await self._postpone(chat, queued, delay.seconds)
        except Exception:  # so that one bad message does not hold up everyone else's
            log.exception("a broadcast failed and is postponed", platform=chat.platform)
            await self._postpone(chat, queued, None)
        return True

    async def _spare_place(self, address: Address) -> None:
        chat, pacer = Chat(address.platform, address.chat), self.pacer(address.platform)
        while chat not in self._replies:
            if await pacer.take_for_broadcast(address):
                return
            await asyncio.sleep(pacer.until_spare(address))
        self._gave_way.add(chat)
        raise _ReplyFirst

    async def _postpone(self, chat: Chat, queued: Queued, seconds: float | None) -> None:
        """Unless the platform names a time, the wait grows with how late it already is."""
        now = self._clock()
        wait = min(max((now - queued.queued_at) / 2, _SHORTEST_DELAY), _LONGEST_DELAY)
        wait = timedelta(seconds=seconds) if seconds else wait
        await outbox.postpone(self._database, chat, now + wait)
