"""The web chat as a channel. To send a message is to store it, and to wake its user's streams."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeAlias

from aiohttp import web

from agent.schedule import every
from bots.http_server import CLUSTER, SERVICES
from bots.web.chat import transcript, uploads
from bots.web.chat.addresses import PLATFORM, owner_of
from bots.web.chat.reading import Reading
from bots.web.chat.shapes import ROOT
from bots.web.chat.shared_wakeups import SharedWakeups
from bots.web.chat.streams import CHECK_SECONDS, Streams
from bots.web.chat.transcript import Content
from bots.web.chat.wakeups import Wakeups
from bots.web.chat.writing import Writing
from messaging.channel import Accept, Pace, Unreachable
from messaging.events import HOME, Address, Attachment, Conversation, Message, Tap
from messaging.queues import outbox
from messaging.replies import DraftPost, Outgoing
from store import scopes
from store.database import Transaction
from users.web import push_subscriptions

Job: TypeAlias = Callable[[], Coroutine[Any, Any, object]]


class WebChannel:
    """Adds the chat's routes to the HTTP server, and delivers the outbox to the store."""

    platform = PLATFORM
    pace = Pace(direct_chat=0, shared_chat=0, overall=0)

    def __init__(self, http: web.Application, beside: Sequence[Job] = ()) -> None:
        """The jobs `beside` run in the leader, such as the one that pushes stored notices."""
        self._beside = beside
        self._services = services = http[SERVICES]
        self._wakeups = SharedWakeups(http[CLUSTER]) if CLUSTER in http else Wakeups()
        self._streams = Streams(services, self._wakeups)
        self._writing, reading = Writing(services, self._wakeups), Reading(services)
        http.on_shutdown.append(self._streams.close_all)
        http.add_routes(
            [
                web.get(ROOT, reading.chat),
                web.get(f"{ROOT}/messages", reading.earlier),
                web.get(f"{ROOT}/files/{{id}}", reading.file),
                web.get(f"{ROOT}/suggestions", reading.suggestions),
                web.get(f"{ROOT}/stream", self._streams.open, allow_head=False),
                web.post(f"{ROOT}/messages", self._writing.message),
                web.post(f"{ROOT}/taps", self._writing.tap),
                web.post(f"{ROOT}/home", self._writing.home),
            ]
        )

    async def listen(self, accept: Accept) -> None:
        await self._serve(accept, self._beside)

    async def assist(self, accept: Accept) -> None:
        await self._serve(accept, ())

    async def _serve(self, accept: Accept, beside: Sequence[Job]) -> None:
        self._writing.accept = accept
        try:
            async with asyncio.TaskGroup() as jobs:
                jobs.create_task(every(CHECK_SECONDS, self._streams.end_the_signed_out))
                for job in beside:
                    jobs.create_task(job())
        finally:
            self._writing.accept = None

    async def keep(self, tx: Transaction, message: Message) -> None:
        await self._writing.keep(tx, message)

    async def discard_files(self, tx: Transaction, message: Message) -> None:
        await uploads.remove(tx, message.attachments)

    async def download(self, attachment: Attachment, most: int) -> bytes:
        content = await uploads.read(self._services.database, attachment)
        if content is None:
            raise Unreachable("the upload is no longer stored")
        return content

    async def send(self, outgoing: Outgoing) -> str:
        user, is_notice = owner_of(outgoing.address), outgoing.due_at is not None
        if outgoing.user is None and not is_notice:  # nothing may be stored about them any more
            self._wakeups.deleted(user)
            return ""
        async with self._services.database.write(scopes.of_user(user)) as tx:
            if not await outbox.is_waiting(tx, outgoing.outbox_id):
                raise Unreachable("its user has deleted their data")
            number, is_new = await self._store(tx, user, outgoing)
            if is_new and is_notice:
                await push_subscriptions.mark_due(tx, user, self._services.clock())
        self._wakeups.stored(user)
        if is_new and not is_notice:
            self._wakeups.clear_draft(user)
        return str(number)

    async def _store(self, tx: Transaction, user: str, outgoing: Outgoing) -> tuple[int, bool]:
        """Returns the message's number, and whether this added it to the chat."""
        post, now = outgoing.post, self._services.clock()
        content = Content(body=post.body, buttons=post.buttons)
        target = outgoing.replaces
        if target and outgoing.address.thread == HOME:  # a refusal names none, and goes to the chat
            return await transcript.put_section(tx, user, target, content, now), False
        if target and not post.file and await transcript.edit(tx, user, int(target), content):
            return int(target), False
        return await transcript.add(
            tx,
            user,
            "bot",
            str(outgoing.outbox_id),
            content.model_copy(update={"file_name": post.file.name}) if post.file else content,
            now,
            file=post.file.content if post.file else None,
            is_notice=outgoing.due_at is not None,
        )

    async def keep_typing(self, conversation: Conversation) -> None:
        if conversation.address.thread != HOME:
            with self._wakeups.typing(conversation.user):
                await asyncio.Event().wait()

    async def draft(self, sketch: DraftPost) -> str:
        self._wakeups.show_draft(sketch.conversation.user, sketch)
        return ""

    async def retract(self, address: Address, message_id: str) -> None:
        """A draft here is no message, so none is ever left to delete."""

    async def answer_tap(self, tap: Tap, notice: str) -> None:
        self._wakeups.toast(tap.conversation.user, tap.tap_id, notice)

    async def vouches_for(self, user: str) -> bool:
        return False

    async def close(self) -> None:
        """It holds nothing. The server's shutdown ends the streams."""
