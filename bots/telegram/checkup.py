"""Checks a Telegram bot, without taking any of its updates.

Telegram forgets an update only when it is asked with a later offset, and nothing here gives one.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import telegram
from telegram import error as errors

from bots.checkup.findings import Finding, Findings, failure, note, ok
from bots.telegram.requests import new_bot
from bots.telegram.settings import TelegramSettings
from config.settings import Settings

WATCH_SECONDS = 5
"""Telegram ends a long poll when another begins, so a rival shows itself by ending ours."""
GLANCE_SECONDS = 1

_OWN_BOT = "Stop that program, or ask @BotFather for another bot."


@asynccontextmanager
async def connected(settings: Settings) -> AsyncIterator[telegram.Bot]:
    own = TelegramSettings.of(settings)
    token = own.telegram_bot_token.get_secret_value() if own.telegram_bot_token else ""
    async with new_bot(token, own.telegram_url) as bot:
        yield bot


async def check_token(settings: Settings) -> Findings:
    try:
        async with connected(settings) as bot:
            yield ok(f"The token is {bot.name}'s.")
    except errors.TelegramError as error:
        yield failure_of(error)


async def check_telegram(settings: Settings, *, running: bool) -> Findings:
    own = TelegramSettings.of(settings)
    if not own.telegram_bot_token:
        yield note("With no TELEGRAM_BOT_TOKEN, the bot is not on Telegram.")
        return
    try:
        async with connected(settings) as bot:
            yield ok(f"The token is {bot.name}'s.")
            yield _in_groups(bot.bot)
            webhook = await bot.get_webhook_info()
            if webhook.url or own.telegram_webhook_url:
                yield _webhook(webhook, own.telegram_webhook_url, running=running)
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
        yield failure_of(error)


def failure_of(error: errors.TelegramError) -> Finding:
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
        waiting = await bot.get_updates(limit=1, timeout=WATCH_SECONDS)
        if not waiting:
            return False
        await asyncio.sleep(GLANCE_SECONDS)  # that poll ended at once; see if another takes it
        return await bot.get_updates(limit=1) != waiting
    except errors.Conflict:
        return True
