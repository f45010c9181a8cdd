"""Sends one row of the outbox, mending what the platform objects to, and records how it went."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from itertools import count
from typing import TypeAlias

import structlog

from config.clock import Clock
from messaging import platforms
from messaging.channel import Moved, Rejected, Sender, Unreachable
from messaging.events import EMAIL, HOME, Address
from messaging.queues import outbox
from messaging.queues.lanes import backoff
from messaging.queues.outbox import Queued
from messaging.queues.pacer import UNPACED, Pacer
from messaging.queues.shared_pacer import SharedPacer
from messaging.replies import Outgoing
from messaging.text.styled import Styled
from store import scopes
from store.cluster import Cluster
from store.database import Database, Transaction
from store.faults import log_failure

log = structlog.get_logger()

GIVE_UP_AFTER = timedelta(days=2)
_NEW_MESSAGE = {"reply_to": "", "replaces": "", "draft": ""}
"""A message's id means nothing in another chat, or means another message."""

Wait: TypeAlias = Callable[[Address], Awaitable[None]]


class Delivery:
    """Sends queued replies to their platform, and records each outcome in the outbox."""

    def __init__(
        self,
        database: Database,
        sender: Sender,
        clock: Clock,
        *,
        paced: bool,
        cluster: Cluster | None = None,
    ) -> None:
        self._database = database
        self._sender = sender
        self._clock = clock
        pace = sender.pace if paced else UNPACED
        self.pacer = (
            SharedPacer(pace, sender.platform, cluster, database) if cluster else Pacer(pace)
        )

    async def deliver(self, queued: Queued, wait_for_a_place: Wait) -> list[Outgoing]:
        """Returns what was queued instead, if it could not be sent. Raises TryLater."""
        sent, message_id = await self._send(queued, wait_for_a_place)
        instead = [] if message_id is not None else _instead_of(sent, self._clock())
        await self._record(queued, sent, message_id, instead)
        return instead

    async def _send(self, queued: Queued, wait_for_a_place: Wait) -> tuple[Outgoing, str | None]:
        """Returns what was last tried, and its message id if it arrived."""
        outgoing, platform = queued.outgoing, self._sender.platform
        if self._clock() - queued.queued_at > GIVE_UP_AFTER:
            log.error("a message is too old to deliver", platform=platform)
            return outgoing, None
        if outgoing.replaces and not platforms.named(platform).edits:
            outgoing = outgoing.model_copy(update={"replaces": ""})
        while True:
            await wait_for_a_place(outgoing.address)
            try:
                return outgoing, await self._sender.send(outgoing)
            except Moved as moved:
                address = outgoing.address.model_copy(update={"chat": moved.chat})
                outgoing = outgoing.model_copy(update={"address": address, **_NEW_MESSAGE})
            except Rejected as error:
                log.warning("a message was rejected", platform=platform, reason=str(error))
                if (simpler := _simplified(outgoing)) is None:
                    return outgoing, None
                outgoing = simpler
            except Unreachable as error:
                log.info("a chat cannot be reached", platform=platform, reason=str(error))
                return outgoing, None
            finally:
                await self.pacer.sent(outgoing.address)

    async def _record(
        self, queued: Queued, sent: Outgoing, message_id: str | None, instead: list[Outgoing]
    ) -> None:
        """Keeps trying, because starting over while the disk is full would repeat the message."""

        async def record(tx: Transaction) -> None:
            if not await outbox.remove(tx, queued):
                return
            await outbox.put(tx, instead, self._clock())
            if message_id and sent.tag and sent.user:
                chat, now = sent.address.chat, self._clock()
                await outbox.remember_tag(tx, sent.tag, sent.user, chat, message_id, now)

        scope = scopes.of_user(sent.user) if sent.user else scopes.subject("unowned deliveries")
        for failures in count(1):
            try:
                async with self._database.write(scope) as tx:
                    await record(tx)
                break
            except Exception as error:
                log_failure("a delivery could not be recorded", error)
                await asyncio.sleep(backoff(failures))
        if sent.user is None and sent.due_at is None:
            await self._database.scrub()


def _simplified(outgoing: Outgoing) -> Outgoing | None:
    """The same words: without styles, then as a new message, with no picture, and in no thread."""
    post, address = outgoing.post, outgoing.address
    if address.platform == EMAIL:  # a mail server objects to the address, never to the styles
        return None
    if post.body.marks:
        unstyled = post.model_copy(update={"body": Styled(text=post.body.text)})
        return outgoing.model_copy(update={"post": unstyled})
    if outgoing.replaces:
        return outgoing.model_copy(update={"replaces": ""})
    if post.file and post.file.is_picture:  # its caption has the figures
        return outgoing.model_copy(update={"post": post.model_copy(update={"file": None})})
    if address.thread not in ("", HOME):
        return outgoing.model_copy(update={"address": address.model_copy(update={"thread": ""})})
    return None


def _instead_of(undelivered: Outgoing, now: datetime) -> list[Outgoing]:
    """An answer for a shared chat that the bot is not in goes to whoever asked, and no further."""
    fallback = undelivered.fallback
    if undelivered.due_at:  # nobody asked for a broadcast, and its fallback is one too
        return [fallback.model_copy(update={"due_at": fallback.due_at or now})] if fallback else []
    if fallback:
        return [fallback]
    if undelivered.address.shared and undelivered.user:
        direct = {"address": Address.direct(undelivered.user), **_NEW_MESSAGE}
        return [undelivered.model_copy(update=direct)]
    return []
