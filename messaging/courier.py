"""Delivers the outbox: in order within a chat, within the flood limits, at least once."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import timedelta
from itertools import count

import structlog

from config.clock import Clock
from messaging import outbox
from messaging.channel import Channel, Moved, Rejected, TryLater, Unreachable
from messaging.events import Address
from messaging.lanes import Lanes, backoff
from messaging.outbox import Chat, Queued
from messaging.replies import Outgoing
from messaging.styled import Styled
from store.database import Database, Transaction

log = structlog.get_logger()

GIVE_UP_AFTER = timedelta(days=2)


class Courier:
    def __init__(
        self, database: Database, channels: Mapping[str, Channel], clock: Clock, *, paced: bool
    ) -> None:
        self._database = database
        self._channels = channels
        self._clock = clock
        self._paced = paced
        self._lanes = Lanes(self._deliver_next)
        self._turnstiles = {platform: asyncio.Lock() for platform in channels}

    def wake(self, replies: Iterable[Outgoing]) -> None:
        for outgoing in replies:
            if outgoing.address.platform in self._channels:
                self._lanes.wake(Chat(outgoing.address.platform, outgoing.address.chat))

    async def resume(self) -> None:
        for chat in await outbox.chats(self._database, self._channels):
            self._lanes.wake(chat)

    async def drain(self, seconds: float) -> None:
        await self._lanes.drain(seconds)

    async def _deliver_next(self, chat: Chat) -> bool:
        queued = await outbox.oldest(self._database, chat)
        if queued is None:
            return False
        channel = self._channels[chat.platform]
        sent, message_id = await self._send(channel, queued)
        await self._record(queued, sent, message_id)
        if self._paced:
            shared = queued.outgoing.address.shared
            await asyncio.sleep(channel.pace.shared_chat if shared else channel.pace.direct_chat)
        return True

    async def _send(self, channel: Channel, queued: Queued) -> tuple[Outgoing, str | None]:
        """Returns what was last tried, and its message id if it arrived."""
        outgoing = queued.outgoing
        for failures in count(1):
            if self._clock() - queued.queued_at > GIVE_UP_AFTER:
                log.error("a message is too old to deliver", platform=channel.platform)
                break
            await self._wait_for_turn(channel)
            try:
                return outgoing, await channel.send(outgoing)
            except TryLater as delay:
                log.warning("delivery is delayed", platform=channel.platform, reason=str(delay))
                await asyncio.sleep(delay.seconds or backoff(failures))
            except Moved as moved:
                address = outgoing.address.model_copy(update={"chat": moved.chat})
                outgoing = outgoing.model_copy(update={"address": address})
            except Rejected as error:
                log.warning("a message was rejected", platform=channel.platform, reason=str(error))
                if (simpler := _simplified(outgoing)) is None:
                    break
                outgoing = simpler
            except Unreachable as error:
                log.info("a chat cannot be reached", platform=channel.platform, reason=str(error))
                break
        return outgoing, None

    async def _wait_for_turn(self, channel: Channel) -> None:
        if self._paced:
            async with self._turnstiles[channel.platform]:
                await asyncio.sleep(channel.pace.overall)

    async def _record(self, queued: Queued, sent: Outgoing, message_id: str | None) -> None:
        """Keeps trying, because starting over while the disk is full would repeat the message."""
        instead = [] if message_id is not None else _instead_of(sent)

        async def record(tx: Transaction) -> None:
            if not await outbox.remove(tx, queued):
                return
            await outbox.put(tx, instead, self._clock())
            if message_id and sent.tag and sent.user:
                await outbox.remember_tag(tx, sent, message_id, self._clock())

        for failures in count(1):
            try:
                async with self._database.write() as tx:
                    await record(tx)
                break
            except Exception:
                log.exception("a delivery could not be recorded")
                await asyncio.sleep(backoff(failures))
        self.wake(instead)
        if sent.user is None:
            await self._database.scrub()


def _simplified(outgoing: Outgoing) -> Outgoing | None:
    """The same words without styles; failing that, as a new message outside any thread."""
    post, address = outgoing.post, outgoing.address
    if post.body.marks:
        unstyled = post.model_copy(update={"body": Styled(text=post.body.text)})
        return outgoing.model_copy(update={"post": unstyled})
    if outgoing.replaces or address.thread:
        address = address.model_copy(update={"thread": ""})
        return outgoing.model_copy(update={"replaces": "", "address": address})
    return None


def _instead_of(undelivered: Outgoing) -> list[Outgoing]:
    """An answer for a shared chat that the bot is not in goes to whoever asked, and no further."""
    if undelivered.fallback:
        return [undelivered.fallback]
    if undelivered.address.shared and undelivered.user:
        direct = {"address": Address.direct(undelivered.user), "reply_to": "", "replaces": ""}
        return [undelivered.model_copy(update=direct)]
    return []
