"""python-telegram-bot's usual application, with one handler."""

import os
from collections.abc import Awaitable, Callable

from telegram import Message, Update
from telegram.ext import Application, ContextTypes, MessageHandler, filters

_PATIENCE_SECONDS = 120
"""The default time-outs, of a few seconds, would lose answers while a crowd keeps the CPU busy."""


def poll(reply_to: Callable[[Message], Awaitable[None]]) -> None:
    async def handle(update: Update, _context: ContextTypes.DEFAULT_TYPE) -> None:
        if update.message:
            await reply_to(update.message)

    application = (
        Application.builder()
        .token(os.environ["TELEGRAM_BOT_TOKEN"])
        .base_url(f"{os.environ['MITRA_TELEGRAM_URL']}/bot")
        .concurrent_updates(True)
        .connect_timeout(_PATIENCE_SECONDS)
        .read_timeout(_PATIENCE_SECONDS)
        .write_timeout(_PATIENCE_SECONDS)
        .pool_timeout(_PATIENCE_SECONDS)
        .build()
    )
    application.add_handler(MessageHandler(filters.TEXT, handle))
    application.run_polling()
