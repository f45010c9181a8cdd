"""Typed commands. They need no model, and call tools through the same runner."""

from collections import UserDict
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.commands.invocation import Command
from messaging.events import Message
from messaging.words import Words
from tools.results import Refusal


class _Commands(UserDict[str, Command]):
    """Imports the commands at the first look, since a quick answer needs none of them."""

    def __init__(self, given: dict[str, Command] | None = None) -> None:
        if given is not None:  # as by the | operator
            super().__init__(given)

    @cached_property
    def data(self) -> dict[str, Command]:  # type: ignore[override]
        from agent.commands.table import BY_NAME

        return BY_NAME


COMMANDS = _Commands()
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
