"""What the chat sees of a turn that is still under way. None of it goes through the outbox.

Where a draft is a real message, the turn's first reply takes its place. Its id is stored before it
shows any of the answer, so a turn that runs again after a crash carries on in the same message.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, TypeAlias

import structlog

from config.clock import Clock
from messaging import platforms
from messaging.cancellation import cancel, is_cancelled
from messaging.channel import Channel, Moved, Rejected, TryLater, Unreachable
from messaging.events import Conversation
from messaging.queues import outbox
from messaging.queues.dispatcher import Dispatcher
from messaging.replies import DraftPost, Outgoing, Prose, plain
from messaging.text.compose import compose, split
from messaging.text.styled import Styled
from store import scopes
from store.database import Database, Transaction
from store.faults import log_failure

log = structlog.get_logger()

REDRAW_SECONDS = 1.0
"""However fast the model writes, its text is checked, laid out and sent no more often than this."""
RENEW_SECONDS = 20.0
"""Telegram's drafts fade after 30."""
_POLL_SECONDS = 0.1
_PARTING_SECONDS = 2


class DraftText(NamedTuple):
    """The answer so far, and what the turn is doing now."""

    markdown: str
    status: str


Look: TypeAlias = Callable[[], Awaitable[DraftText]]


class Draft:
    """Shows one turn's progress in its chat: the typing sign, then the answer as it grows."""

    def __init__(
        self,
        number: int,
        conversation: Conversation,
        channel: Channel,
        dispatcher: Dispatcher,
        database: Database,
        clock: Clock,
    ) -> None:
        self._post = DraftPost(conversation=conversation, number=number)
        self._address = conversation.address
        self._tag = f"draft {number}"
        self._channel = channel
        self._dispatcher = dispatcher
        self._pacer = dispatcher.pacer(channel.platform)
        self._database = database
        self._clock = clock
        self._message_id = ""
        self._is_up = False
        self._changed = asyncio.Event()
        self._typing: asyncio.Task[None] | None = None
        self._sending: asyncio.Task[None] | None = None

    @property
    def is_left(self) -> bool:
        """Whether the draft's message is still in the chat, with no reply to replace it."""
        return bool(self._message_id)

    async def recall(self) -> None:
        """Finds the message that an earlier attempt at this turn left."""
        self._message_id = await outbox.tagged(self._database, self._tag)

    def touch(self) -> None:
        """Says that there may be more to show. It costs nothing until the next redraw."""
        self._changed.set()

    @asynccontextmanager
    async def typing(self) -> AsyncIterator[None]:
        """Keeps the platform's typing sign on, until the draft is there to be seen."""

        async def keep_on() -> None:
            with suppress(Exception):
                await self._channel.keep_typing(self._post.conversation)

        self._typing = asyncio.create_task(keep_on())
        try:
            yield
        finally:
            cancel(self._typing)

    @asynccontextmanager
    async def showing(
        self, look: Look, reply_to: str, link_hosts: Sequence[str]
    ) -> AsyncIterator[None]:
        """Redraws from `look` while the block runs. No transaction may be open at its end."""
        if not platforms.named(self._address.platform).drafts:
            yield
            return
        self._post = self._post.model_copy(update={"reply_to": reply_to})
        redrawing = asyncio.create_task(self._redraw_until_refused(look, link_hosts))
        patience = None
        try:
            yield
        except asyncio.CancelledError:
            patience = _PARTING_SECONDS
            raise
        finally:
            cancel(redrawing)
            if self._sending:  # or it could arrive after the answer, and replace or repeat it
                try:
                    await asyncio.wait([self._sending], timeout=patience)
                finally:
                    cancel(self._sending)

    async def hand_over(self, tx: Transaction, replies: list[Outgoing]) -> None:
        """Has the first new reply in the draft's chat replace the draft's message."""
        for position, reply in enumerate(replies):
            if self.is_left and reply.address == self._address and not reply.replaces:
                replies[position] = reply.model_copy(update={"draft": self._message_id})
                await outbox.forget_tag(tx, self._tag)
                self._message_id = ""

    async def withdraw(self) -> None:
        async with self._database.write(scopes.of_user(self._post.conversation.user)) as tx:
            await outbox.forget_tag(tx, self._tag)
        await self._channel.retract(self._address, self._message_id)

    async def _redraw_until_refused(self, look: Look, link_hosts: Sequence[str]) -> None:
        try:
            await self._redraw(look, link_hosts)
        except (TryLater, Rejected, Unreachable, Moved) as refusal:
            log.info("a turn goes on without its draft", reason=str(refusal))
        except Exception as error:
            log_failure("a draft failed", error)

    async def _redraw(self, look: Look, link_hosts: Sequence[str]) -> None:
        shown = None
        while True:
            await self._until_spare()
            self._changed.clear()
            latest = await look()
            if is_cancelled():  # and a library that `look` calls swallowed it
                return
            if not self._is_up and latest.markdown:  # its id is not stored yet
                latest = latest._replace(markdown="")
                self.touch()
            if latest != shown:
                post = self._laid_out(latest, link_hosts)
                await self._until_spare()
                while not await self._pacer.try_for_draft(self._address, redraw=self._is_up):
                    await asyncio.sleep(_POLL_SECONDS)
                    await self._until_spare()
                self._sending = asyncio.create_task(self._send(post))
                self._sending.add_done_callback(lambda sent: sent.cancelled() or sent.exception())
                await asyncio.shield(self._sending)
                shown = latest
            await asyncio.sleep(REDRAW_SECONDS)
            try:
                async with asyncio.timeout(RENEW_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                shown = shown if self._message_id else None

    async def _until_spare(self) -> None:
        """Waits until the rate limit has room, and earlier replies to this chat have been sent."""
        while True:
            wait = self._pacer.until_draft(self._address, redraw=self._is_up)
            if not (wait or self._dispatcher.is_replying(self._address)):
                return
            await asyncio.sleep(max(wait, _POLL_SECONDS))

    def _laid_out(self, latest: DraftText, link_hosts: Sequence[str]) -> DraftPost:
        text = Styled()
        if latest.markdown.strip():
            text = split(compose(Prose(markdown=latest.markdown), link_hosts))[0].body
        status = compose(plain(latest.status), link_hosts).body.text
        return self._post.model_copy(
            update={"text": text, "status": status, "replaces": self._message_id}
        )

    async def _send(self, post: DraftPost) -> None:
        try:
            self._message_id = await self._channel.draft(post)
        except TryLater as delay:
            self._pacer.hold_drafts(delay.seconds or 0)
            raise
        finally:
            await self._pacer.sent(self._address)
        self._is_up = True
        if self._typing:
            cancel(self._typing)
        if self._message_id != post.replaces:
            user, chat = post.conversation.user, self._address.chat
            async with self._database.write(scopes.of_user(user)) as tx:
                await outbox.remember_tag(
                    tx, self._tag, user, chat, self._message_id, self._clock()
                )
