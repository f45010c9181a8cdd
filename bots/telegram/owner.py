"""Finds a Telegram bot's owner by a code. Like the checks, it takes none of the bot's updates."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import telegram
from telegram import error as errors
from telegram.constants import ChatType

from bots.telegram.checkup import GLANCE_SECONDS, WATCH_SECONDS, connected, failure_of
from bots.telegram.incoming import PLATFORM
from config.problems import OperatorError
from config.settings import Settings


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
            for update in await bot.get_updates(timeout=WATCH_SECONDS):
                message = update.message
                if message is None or message.chat.type != ChatType.PRIVATE:
                    continue
                if message.from_user and (message.text or "").split()[-1:] == [code]:
                    return f"{PLATFORM}:{message.from_user.id}", message.from_user.full_name
            await asyncio.sleep(GLANCE_SECONDS)  # while any update waits, a poll ends at once


@asynccontextmanager
async def _for_the_owner(settings: Settings) -> AsyncIterator[telegram.Bot]:
    try:
        async with connected(settings) as bot:
            yield bot
    except errors.Conflict as error:
        raise OperatorError("Another program is polling for this bot's messages.") from error
    except errors.TelegramError as error:
        raise OperatorError(failure_of(error).text) from error
