"""Typed commands. They need no model, and call tools through the same runner."""

from dataclasses import replace
from functools import wraps

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.commands import (
    admin,
    brokers,
    calculators,
    companies,
    funds,
    general,
    guide,
    market,
    settings,
    watching,
)
from agent.commands.invocation import Command, Invocation
from agent.commands.portfolio import accounts, investing, ipos, paper, performance
from messaging.events import Message
from messaging.words import Words
from tools.results import Refusal


def _naming_unused_words(command: Command) -> Command:
    """Makes a command that takes no argument say that it ignored any words after it.

    Otherwise they would seem to have been understood. /start is exempt, since Telegram itself adds
    a word to it.
    """
    if command.takes_argument or command.name == "start":
        return command

    @wraps(command.run)
    async def run(invocation: Invocation) -> None:
        if invocation.argument:
            invocation.say("help.unused_words", name=command.name, words=invocation.argument[:80])
        await command.run(invocation)

    return replace(command, run=run)


_MODULES = (
    market,
    companies,
    brokers,
    calculators,
    investing,
    accounts,
    ipos,
    funds,
    watching,
    settings,
    paper,
    performance,
    general,
    guide,
    admin,
)
COMMANDS: dict[str, Command] = {
    command.name: _naming_unused_words(command)
    for module in _MODULES
    for command in module.COMMANDS
}
_GUESSED = {
    "buy": ("bought", "paper"),
    "sell": ("sold", "net", "paper"),
    "alerts": ("watchlist", "alert"),
    "holdings": ("portfolio",),
    "wacc": ("portfolio",),
    "tax": ("report", "net"),
    "nepse": ("index", "market"),
    "ltp": ("price",),
    "cancel": ("stop", "undo", "orders"),
}
"""What people try first, and the commands that may do what they want."""


def parse(message: Message) -> tuple[str, str] | None:
    """A command's name and the rest of the line. None if the message is not a command."""
    first, *rest = message.text.split(maxsplit=1) or [""]
    name, argument = first.casefold(), "".join(rest).strip()
    if name.startswith("/") and len(name) > 1:
        return name[1:], argument
    if not message.slash_implied:
        return None
    # "/mitra new IPOs?" is a question, and must not wipe the conversation.
    command = COMMANDS.get(name)
    return (name, argument) if command and command.claims(argument) else None


def unknown(name: str, words: Words) -> Refusal:
    """The refusal for an unknown command, which suggests the likely ones.

    It runs none of them, since a typed command makes its change without an approval card.
    """
    slips = process.extract(name, list(COMMANDS), scorer=OSA.distance, score_cutoff=1)
    if meant := _GUESSED.get(name) or [command for command, *_ in slips]:
        listed = ", ".join(words.slash + command for command in meant)
        return Refusal("mistyped_command", name=name, meant=listed)
    return Refusal("unknown_command", name=name[:40])
