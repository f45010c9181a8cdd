"""Telegram, by long polling or a webhook."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

import structlog
import telegram
from aiohttp import web
from telegram import error as errors
from telegram.constants import CallbackQueryLimit, ChatAction

from bots.telegram.incoming import PLATFORM, WANTED_UPDATES, key_of, translate
from bots.telegram.menu import publish_menu
from bots.telegram.rendering import entities, keyboard
from bots.telegram.requests import new_bot
from bots.telegram.settings import TelegramSettings
from bots.telegram.webhook import Store, Webhook
from config.problems import OperatorError
from config.settings import Settings
from messaging.channel import Accept, Moved, Pace, Rejected, TryLater, Unreachable
from messaging.events import Address, Attachment, Conversation, Tap
from messaging.queues.lanes import backoff
from messaging.queues.slots import Slots
from messaging.replies import DraftPost, Outgoing
from messaging.words import help_groups

log = structlog.get_logger()

_POLL = timedelta(seconds=25)
_CONNECTIONS = 32
_SLOW_SECONDS = 0.75
"""After this, a request no longer counts among the connections."""
_TYPING_AFTER_SECONDS = 0.2  # most commands are answered by then, and need no sign
_TYPING_SECONDS = 4.5  # the sign fades after 5
_NO_PREVIEW = telegram.LinkPreviewOptions(is_disabled=True)
_UNREACHABLE = ("chat not found", "not enough rights", "have no rights", "topic_closed")


class TelegramChannel:
    """Translates between Telegram's Bot API and the agent's events and posts."""

    platform = PLATFORM
    pace = Pace(direct_chat=1, shared_chat=60 / 20, overall=1 / 30)

    def __init__(self, token: str, settings: Settings, http: web.Application) -> None:
        own = TelegramSettings.of(settings)
        self._bot = new_bot(token, own.telegram_url)
        self._slots = Slots(_CONNECTIONS, _SLOW_SECONDS)
        self._help_groups = help_groups(settings)
        self._connected = asyncio.Event()
        self._offset: int | None = None
        self._webhook: Webhook | None = None
        if (address := own.telegram_webhook_url) and own.telegram_webhook_secret:
            secret = own.telegram_webhook_secret.get_secret_value()
            self._webhook = Webhook(self._bot, address, secret, http)

    async def listen(self, accept: Accept) -> None:
        await self._keep_trying(self._lead, accept)

    async def assist(self, accept: Accept) -> None:
        await self._keep_trying(self._assist, accept)

    async def _lead(self, store: Store) -> None:
        await self._connect()
        await (self._webhook.listen if self._webhook else self._poll)(store)

    async def _assist(self, store: Store) -> None:
        await self._bot.initialize()
        self._connected.set()
        if self._webhook:
            await self._webhook.listen(store, registers=False)
        await asyncio.Event().wait()

    async def _keep_trying(self, step: Callable[[Store], Awaitable[None]], accept: Accept) -> None:
        async def store(updates: Sequence[telegram.Update]) -> None:
            events = ((key_of(update), translate(update, self._bot.bot)) for update in updates)
            await accept([(f"{PLATFORM} {self._bot.id} {key}", e) for key, e in events if e])

        failures = 0
        while True:
            try:
                await step(store)
                failures = 0
            except errors.InvalidToken as error:
                raise OperatorError("Telegram refused TELEGRAM_BOT_TOKEN.") from error
            except OperatorError:
                raise
            except TryLater as delay:  # Telegram keeps them meanwhile
                await asyncio.sleep(delay.seconds or 1)
            except Exception as error:
                failures += 1
                log.warning("Telegram's updates are delayed", reason=repr(error))
                await asyncio.sleep(_asked_wait(error) or backoff(failures))

    async def _poll(self, store: Store) -> None:
        """Not PTB's updater, which confirms an update to Telegram before it has been stored."""
        updates = await self._bot.get_updates(
            self._offset, timeout=_POLL, allowed_updates=WANTED_UPDATES
        )
        if updates:
            await store(updates)
            self._offset = updates[-1].update_id + 1
        else:
            self._offset = None  # after a quiet week the ids start again, perhaps lower
            await asyncio.sleep(0.05)

    async def _connect(self) -> None:
        if self._connected.is_set():
            return
        await self._bot.initialize()
        if self._webhook is None:
            await self._bot.delete_webhook(drop_pending_updates=False)
        self._connected.set()
        log.info("connected to Telegram", bot=self._bot.link)
        try:
            await publish_menu(self._bot, self._help_groups)
        except errors.TelegramError as error:
            log.warning("Telegram keeps its old command menu", reason=error.message)

    async def send(self, outgoing: Outgoing) -> str:
        if outgoing.draft and not outgoing.replaces:
            await self.retract(outgoing.address, outgoing.draft)
        async with self._request():
            return await self._send(outgoing)
        return outgoing.replaces  # the message already said just this

    async def draft(self, sketch: DraftPost) -> str:
        if self._slots.are_taken() or not self._connected.is_set():
            raise TryLater("answers come first")
        address, post = sketch.conversation.address, sketch.post
        if address.shared:  # where Telegram has no drafts
            edit = {"reply_to": sketch.reply_to, "replaces": sketch.replaces}
            return await self.send(Outgoing(address=address, user=None, post=post, **edit))
        async with self._request():
            await self._bot.send_message_draft(
                int(address.chat),
                sketch.number,
                post.body.text,
                _topic(address),
                entities=entities(post.body),
            )
        return ""

    async def retract(self, address: Address, message_id: str) -> None:
        with suppress(Rejected, Unreachable, Moved):
            async with self._request():
                await self._bot.delete_message(int(address.chat), int(message_id))

    @asynccontextmanager
    async def _request(self) -> AsyncIterator[None]:
        """Waits for a free connection, and says what Telegram's refusal means."""
        await self._connected.wait()
        try:
            async with self._slots.take():
                yield
        except errors.ChatMigrated as error:
            raise Moved(str(error.new_chat_id)) from error
        except errors.Forbidden as error:
            raise Unreachable(error.message) from error
        except errors.BadRequest as error:
            reason = error.message.casefold()
            if any(words in reason for words in _UNREACHABLE):
                raise Unreachable(error.message) from error
            if "message is not modified" not in reason:
                raise Rejected(error.message) from error
        except errors.TelegramError as error:
            if "too large" in error.message.casefold():  # the library calls a 413 a network error
                raise Rejected(error.message) from error
            raise TryLater(error.message, _asked_wait(error)) from error

    async def _send(self, outgoing: Outgoing) -> str:
        post, chat = outgoing.post, int(outgoing.address.chat)
        text, styles = post.body.text, entities(post.body)
        buttons = keyboard(post.buttons, self._bot.link)
        if outgoing.replaces:
            await self._bot.edit_message_text(
                text,
                chat,
                int(outgoing.replaces),
                entities=styles,
                reply_markup=buttons,
                link_preview_options=_NO_PREVIEW,
            )
            return outgoing.replaces
        reply = None
        if outgoing.reply_to:
            reply = telegram.ReplyParameters(
                int(outgoing.reply_to), allow_sending_without_reply=True
            )
        if post.file:
            send = self._bot.send_photo if post.file.is_picture else self._bot.send_document
            sent = await send(
                chat,
                post.file.content,
                filename=post.file.name,
                caption=text,
                caption_entities=styles,
                reply_markup=buttons,
                reply_parameters=reply,
                message_thread_id=_topic(outgoing.address),
            )
        else:
            sent = await self._bot.send_message(
                chat,
                text,
                entities=styles,
                link_preview_options=_NO_PREVIEW,
                reply_markup=buttons,
                reply_parameters=reply,
                message_thread_id=_topic(outgoing.address),
            )
        return str(sent.message_id)

    async def keep_typing(self, conversation: Conversation) -> None:
        chat, topic = int(conversation.address.chat), _topic(conversation.address)
        await asyncio.sleep(_TYPING_AFTER_SECONDS)
        while True:
            if not self._slots.are_taken():  # answers come first
                async with self._slots.take():
                    await self._bot.send_chat_action(chat, ChatAction.TYPING, topic)
            await asyncio.sleep(_TYPING_SECONDS)

    async def answer_tap(self, tap: Tap, notice: str) -> None:
        text = notice[: CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH]
        await self._bot.answer_callback_query(tap.tap_id, text or None)

    async def vouches_for(self, user: str) -> bool:
        return False

    async def is_chat_admin(self, conversation: Conversation) -> bool:
        """Not getChatMember, which is only sure to work where the bot is an admin itself."""
        admins: Sequence[telegram.ChatMember] = ()
        async with self._request():
            admins = await self._bot.get_chat_administrators(int(conversation.address.chat))
        return any(f"{PLATFORM}:{admin.user.id}" == conversation.user for admin in admins)

    async def download(self, attachment: Attachment, most: int) -> bytes:
        await self._connected.wait()
        try:
            file = await self._bot.get_file(attachment.reference)
            return bytes(await file.download_as_bytearray())
        except errors.TelegramError as error:
            raise Unreachable(error.message) from error

    async def close(self) -> None:
        await self._bot.shutdown()


def _topic(address: Address) -> int | None:
    return int(address.thread) if address.thread else None


def _asked_wait(error: Exception) -> float | None:
    if not isinstance(error, errors.RetryAfter):
        return None
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
