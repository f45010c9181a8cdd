"""The command menu, made from the same lines as /help."""

import re

from telegram import Bot, BotCommand

from messaging.words import Language, Words

_LINE = re.compile(r"^/(?P<name>\w++).*?: (?P<does>.+)$", re.MULTILINE)
_BY_CODE: dict[str | None, Language] = {None: "en", "ne": "ne"}
"""Telegram picks a menu by the language of the user's app, and the first for any other."""


async def publish_menu(bot: Bot, groups: list[str]) -> None:
    for code, language in _BY_CODE.items():
        await bot.set_my_commands(_commands(Words(language), groups), language_code=code)


def _commands(words: Words, groups: list[str]) -> list[BotCommand]:
    first: dict[str, str] = {}
    for line in _LINE.finditer("\n".join(map(words, ("help.menu", *groups)))):
        first.setdefault(line["name"], line["does"])
    return [BotCommand(name, does) for name, does in first.items()]
