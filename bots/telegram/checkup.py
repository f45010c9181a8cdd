"""Checks a Telegram bot, and finds its owner, without taking any of its updates.

Telegram forgets an update only when it is asked with a later offset, and nothing here gives one.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import telegram
from telegram import error as errors
from telegram.constants import ChatType

from bots.checkup.findings import Finding, Findings, failure, note, ok
from bots.telegram.incoming import PLATFORM
from bots.telegram.requests import new_bot
from config.problems import OperatorError
from config.settings import Settings

_WATCH_SECONDS = 5
"""Telegram ends a long poll when another begins, so a rival shows itself by ending ours."""
_GLANCE_SECONDS = 1

_OWN_BOT = "Stop that program, or ask @BotFather for another bot."


@asynccontextmanager
async def _connected(settings: Settings) -> AsyncIterator[telegram.Bot]:
    token = settings.telegram_bot_token.get_secret_value() if settings.telegram_bot_token else ""
    async with new_bot(token, settings.telegram_url) as bot:
        yield bot


async def check_token(settings: Settings) -> Findings:
    try:
        async with _connected(settings) as bot:
            yield ok(f"The token is {bot.name}'s.")
    except errors.TelegramError as error:
        yield _failure(error)


async def check_telegram(settings: Settings, *, running: bool) -> Findings:
    if not settings.telegram_bot_token:
        yield note("With no TELEGRAM_BOT_TOKEN, the bot is not on Telegram.")
        return
    try:
        async with _connected(settings) as bot:
            yield ok(f"The token is {bot.name}'s.")
            yield _in_groups(bot.bot)
            webhook = await bot.get_webhook_info()
            if webhook.url or settings.telegram_webhook_url:
                yield _webhook(webhook, settings.telegram_webhook_url, running=running)
            elif running:
                yield note(
                    "No webhook is set. Looking for another poller would interrupt the running "
                    "bot, whose log says Conflict if there is one."
                )
            elif await _has_a_poller(bot):
                yield failure("Another program is polling for this bot's messages.", _OWN_BOT)
            else:
                yield ok("No webhook is set, and no other poller showed itself.")
    except errors.TelegramError as error:
        yield _failure(error)


def _failure(error: errors.TelegramError) -> Finding:
    if isinstance(error, errors.InvalidToken):
        mend = "Ask @BotFather for it (/mybots, API Token), and give it to `nepse-mitra setup`."
        return failure("Telegram refused TELEGRAM_BOT_TOKEN.", mend, refused=True)
    return failure(
        f"Telegram did not answer: {error.message}",
        "Check this machine's network, and MITRA_TELEGRAM_URL if you set it. Networks in Nepal "
        "may block Telegram.",
    )


def _in_groups(me: telegram.User) -> Finding:
    if not me.can_join_groups:
        return note("It cannot be added to groups. To allow that, send @BotFather /setjoingroups.")
    if me.can_read_all_group_messages:
        return ok("Privacy mode is off, so in groups it hears a mention too.")
    return note(
        "Privacy mode is on, so in groups it may hear only commands, such as /ask, and replies. "
        "For mentions too, send @BotFather /setprivacy, and add it to each group again."
    )


def _webhook(info: telegram.WebhookInfo, ours: str | None, *, running: bool) -> Finding:
    if info.url and info.url.rstrip("/") != ours:
        return failure(  # only its host, since a webhook's path is often its secret
            f"Another webhook, at {urlsplit(info.url).hostname}, gets this bot's messages.",
            f"If it is an old one, `nepse-mitra run` replaces it. If it is in use: {_OWN_BOT}",
        )
    if not running:
        return note("The webhook can be checked once `nepse-mitra run` is running.")
    if not info.url:
        return failure(
            "The bot is running, but Telegram has no webhook for it.",
            "Another program that polls may have removed it. Stop that, and restart the bot.",
        )
    if info.last_error_message and info.pending_update_count:
        return failure(
            f"Telegram cannot deliver to the webhook: {info.last_error_message}. "
            f"Updates waiting: {info.pending_update_count}.",
            "MITRA_TELEGRAM_WEBHOOK_URL must have a valid certificate, and lead to "
            "/telegram/webhook on MITRA_HTTP_PORT.",
        )
    return ok("The webhook is ours, and no delivery to it is failing.")


async def _has_a_poller(bot: telegram.Bot) -> bool:
    try:
        waiting = await bot.get_updates(limit=1, timeout=_WATCH_SECONDS)
        if not waiting:
            return False
        await asyncio.sleep(_GLANCE_SECONDS)  # that poll ended at once; see if another takes it
        return await bot.get_updates(limit=1) != waiting
    except errors.Conflict:
        return True


async def start_link(settings: Settings, code: str) -> str:
    """Opening it and tapping Start sends the bot `/start CODE`."""
    async with _for_the_owner(settings) as bot:
        if (await bot.get_webhook_info()).url:
            raise OperatorError("A webhook gets this bot's messages.")
        return f"{bot.link}?start={code}"


async def sender_of(settings: Settings, code: str) -> tuple[str, str]:
    """Waits for the code in a direct chat, and gives that user's id and name."""
    async with _for_the_owner(settings) as bot:
        while True:
            for update in await bot.get_updates(timeout=_WATCH_SECONDS):
                message = update.message
                if message is None or message.chat.type != ChatType.PRIVATE:
                    continue
                if message.from_user and (message.text or "").split()[-1:] == [code]:
                    return f"{PLATFORM}:{message.from_user.id}", message.from_user.full_name
            await asyncio.sleep(_GLANCE_SECONDS)  # while any update waits, a poll ends at once


@asynccontextmanager
async def _for_the_owner(settings: Settings) -> AsyncIterator[telegram.Bot]:
    try:
        async with _connected(settings) as bot:
            yield bot
    except errors.Conflict as error:
        raise OperatorError("Another program is polling for this bot's messages.") from error
    except errors.TelegramError as error:
        raise OperatorError(_failure(error).text) from error
