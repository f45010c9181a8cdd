"""Sends notices, such as alerts and reminders, in the ways that each user has chosen."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from typing import TypeAlias

import structlog
from sqlalchemy.exc import OperationalError

from agent.llm import notes
from agent.turns import new_turn
from messaging.events import EMAIL, Address, Conversation
from messaging.platforms import Admission, of_user
from messaging.queues import outbox
from messaging.replies import Outgoing
from messaging.words import Words
from store import scopes
from store.database import Transaction
from store.unit_of_work import UnitOfWork
from tools.context import Personal, Public, Services
from tools.runtime import limits
from tools.runtime.limits import email_allowance
from users import admission, linked_chats, mailboxes, people, preferences

log = structlog.get_logger()

Wake: TypeAlias = Callable[[list[Outgoing]], None]

_NOTE_LENGTH = 1500
_LONGEST_REST_SECONDS = 2


class Notifier:
    """Queues notices for the scheduled jobs, following each user's preferences."""

    def __init__(self, services: Services, wake: Wake) -> None:
        self._wake = wake
        self.services = services

    def public(self) -> Public:
        services = self.services
        return Public(
            services.settings, services.database, services.exchange, Words(), services.clock()
        )

    @staticmethod
    @contextmanager
    def isolating_faults() -> Iterator[None]:
        """Logs an error in one user's notice and goes on, so that the others still get theirs."""
        try:
            yield
        except OperationalError:
            raise  # the whole round must be tried again
        except Exception:
            log.exception("a notice could not be written")

    @asynccontextmanager
    async def paced(self) -> AsyncIterator[None]:
        """Wraps one user's part of a long round: isolates its faults, then waits as long again.

        So a round leaves half of the time to the people who are waiting for an answer.
        """
        began = time.monotonic()
        with self.isolating_faults():
            yield
        await asyncio.sleep(min(time.monotonic() - began, _LONGEST_REST_SECONDS))

    @asynccontextmanager
    async def addressing(self, user: str, chat: Address | None = None) -> AsyncIterator[Personal]:
        """Gives a context for writing to a user, whose replies commit with the block's changes.

        So whatever marks a notice as sent is stored with the notice, or not at all.
        """
        services, direct = self.services, Address.direct(user)
        person = await people.find(services.database, user)
        conversation = Conversation(address=chat or direct, user=user)
        async with UnitOfWork.on(services.database, scopes.of_user(user)) as work:
            language = person.pinned_language or person.language
            turn = new_turn(services.settings, conversation, work, language)
            public = (services.settings, services.database, services.exchange, turn.words)
            context = Personal(*public, services.clock(), turn)
            yield context
            if not admission.may_be_notified(person, services.settings):
                return
            queued = await self._queue(context, await work.begin()) if turn.replies else []
        self._wake(queued)

    async def _queue(self, context: Personal, tx: Transaction) -> list[Outgoing]:
        turn, now = context.turn, context.now
        if turn.shared:
            return await _put(tx, turn.replies, now, now)
        chosen = await preferences.read(tx, context.user)
        if chosen.is_muted(now):
            return []
        copies, conversation = [], turn.conversation
        platform = of_user(context.user)
        if platform.admission is Admission.SHELL:  # where all users write in one chat
            address = Address(platform=platform.name, chat=platform.name)
            conversation = Conversation(address=address, user=context.user)
        linked = await linked_chats.of_user(tx, context.user)
        for reply in turn.replies:
            note = {"you_spoke_first": True, "result": reply.post.body.text[:_NOTE_LENGTH]}
            await notes.add(tx, conversation, note, now)
            for address in linked:
                await notes.add(tx, Conversation(address=address, user=context.user), note, now)
                copies.append(Outgoing(address=address, user=reply.user, post=reply.post))
            if chosen.by_email and context.settings.smtp_host:
                copies += await _by_email(context, tx, reply)
        return await _put(tx, turn.replies + copies, chosen.first_chance(now), now)


async def _by_email(context: Personal, tx: Transaction, reply: Outgoing) -> list[Outgoing]:
    address = await mailboxes.address_of(tx, context.user)
    allowance = email_allowance(context, context.user)
    if address is None or await limits.take(context.database, tx, allowance, context.now):
        return []
    return [reply.model_copy(update={"address": Address(platform=EMAIL, chat=address)})]


async def _put(
    tx: Transaction, replies: list[Outgoing], due_at: datetime, now: datetime
) -> list[Outgoing]:
    broadcasts = [reply.model_copy(update={"due_at": due_at}) for reply in replies]
    await outbox.put(tx, broadcasts, now)
    return broadcasts
