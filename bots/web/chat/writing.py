"""The routes that pass a user's messages and taps to the inbox."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from aiohttp import web

from agent.parsing.broker_texts import is_from_a_broker
from bots.web.chat import errors, incoming, shapes, transcript, uploads
from bots.web.chat.addresses import PLATFORM, conversation_of
from bots.web.chat.incoming import Keyed, Posted, PostedFiles, PostedMessage, PostedTap
from bots.web.chat.transcript import Content, SentFile
from bots.web.chat.wakeups import Wakeups
from bots.web.signin.cookies import signed_in
from messaging.channel import Accept, TryLater
from messaging.events import HOME, Message, Tap
from messaging.text.styled import Styled
from store.database import Transaction
from store.faults import log_failure
from tools.context import Services

UPLOADS_PER_USER, UPLOADS_IN_ALL = 2, 32
"""At one time, since each is in memory until it is stored."""
_INBOX_KNOWS_A_KEY = timedelta(days=1)
"""A newer copy goes to the inbox, in case the first one's turn was never woken. It would take an
older one, from a phone that was off for days, for a new message."""


async def _from_a_user(request: web.Request, shape: type[Posted]) -> tuple[str, Posted]:
    """A body can take minutes to arrive, so the sign-in is looked up again once it has."""
    await signed_in(request)
    posted = await incoming.read_json(request, shape)
    return (await signed_in(request)).user, posted


class Writing:
    """Takes messages, taps and requests for the home view, and stores the messages let in."""

    def __init__(self, services: Services, wakeups: Wakeups) -> None:
        self.accept: Accept | None = None
        """Set while the channel listens."""
        self._services = services
        self._database = services.database
        self._wakeups = wakeups
        self._uploading: Counter[str] = Counter()
        self._arriving_files: dict[str, bytes] = {}
        """By reference, while their request waits for the inbox."""

    async def message(self, request: web.Request) -> web.Response:
        if request.content_type != "multipart/form-data":
            user, posted = await _from_a_user(request, PostedMessage)
            return await self._send(user, posted, PostedFiles())
        with self._place_to_upload((await signed_in(request)).user):
            posted, files = await incoming.read_form(request, self._services.settings.limits)
            return await self._send((await signed_in(request)).user, posted, files)

    async def tap(self, request: web.Request) -> web.Response:
        user, posted = await _from_a_user(request, PostedTap)
        tapped = await transcript.numbered(self._database, user, posted.message)
        if tapped is None:
            raise errors.not_found("message")
        in_chat = tapped.author == "bot"  # an answer cannot take a home section's place
        tap = Tap(
            conversation=conversation_of(user),
            action=posted.action,
            message_id=str(tapped.number) if in_chat else "",
            tap_id=posted.key,
            genuine=in_chat and any(b.action == posted.action for b in tapped.content.buttons),
        )
        await self._pass_on(posted.key, tap)
        return web.json_response({}, status=202)

    async def home(self, request: web.Request) -> web.Response:
        user, posted = await _from_a_user(request, Keyed)
        tap = Tap(conversation=conversation_of(user, HOME), action="", tap_id=posted.key)
        await self._pass_on(posted.key, tap)
        return web.json_response({}, status=202)

    async def keep(self, tx: Transaction, message: Message) -> None:
        user, now, files = message.conversation.user, self._services.clock(), message.attachments
        sent = (SentFile(name=f.name, size=f.size, picture=f.kind == "picture") for f in files)
        rewritten = is_from_a_broker(message.text)
        # The command that it has become also records sales, but would read as a purchase.
        body = Styled(text=message.text.removeprefix("/bought\n") if rewritten else message.text)
        content = Content(body=body, attachments=tuple(sent), rewritten=rewritten)
        await transcript.add(tx, user, "user", message.message_id, content, now)
        for file in files:
            if file.reference in self._arriving_files:
                await uploads.put(tx, user, file, self._arriving_files[file.reference], now)

    async def _send(self, user: str, posted: PostedMessage, files: PostedFiles) -> web.Response:
        if not (posted.text.strip() or files.attachments):
            raise errors.bad_request("A message needs text or a file.")
        message = Message(
            conversation=conversation_of(user),
            text=posted.text,
            message_id=posted.key,
            attachments=tuple(files.attachments),
        )
        stored = await transcript.keyed(self._database, user, "user", posted.key)
        if stored is None or self._services.clock() - stored.at < _INBOX_KNOWS_A_KEY:
            with self._offering(files):
                await self._pass_on(posted.key, message)
            self._wakeups.stored(user)
            stored = await transcript.keyed(self._database, user, "user", posted.key)
        if stored is None:
            raise errors.turned_away()
        return web.json_response({"message": shapes.message(stored)}, dumps=shapes.encoded)

    async def _pass_on(self, key: str, event: Message | Tap) -> None:
        if self.accept is None:
            raise errors.busy("The bot is starting or stopping.")
        try:
            await self.accept([(f"{PLATFORM} {event.conversation.user} {event.kind} {key}", event)])
        except TryLater as delay:
            raise errors.busy(f"Try again, because {delay}.") from delay
        except Exception as error:  # whatever it was, the browser must keep its copy
            log_failure("an event could not be stored", error)
            raise errors.busy("It cannot be stored just now.") from error

    @contextmanager
    def _offering(self, files: PostedFiles) -> Iterator[None]:
        self._arriving_files |= files.contents
        try:
            yield
        finally:
            for reference in files.contents:
                del self._arriving_files[reference]

    @contextmanager
    def _place_to_upload(self, user: str) -> Iterator[None]:
        if self._uploading[user] >= UPLOADS_PER_USER or self._uploading.total() >= UPLOADS_IN_ALL:
            raise errors.busy("Too many files are being sent at once.")
        self._uploading[user] += 1
        try:
            yield
        finally:
            self._uploading -= Counter([user])
