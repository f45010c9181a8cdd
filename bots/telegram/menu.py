"""The command menu, made from the same lines as /help."""

from telegram import Bot, BotCommand

from messaging.command_menu import described_commands
from messaging.words import Language, Words

_BY_CODE: dict[str | None, Language] = {None: "en", "ne": "ne"}
"""Telegram picks a menu by the language of the user's app, and the first for any other."""


async def publish_menu(bot: Bot, groups: list[str]) -> None:
    for code, language in _BY_CODE.items():
        await bot.set_my_commands(_commands(Words(language), groups), language_code=code)


def _commands(words: Words, groups: list[str]) -> list[BotCommand]:
    return [BotCommand(*each) for each in described_commands(words, groups).items()]
