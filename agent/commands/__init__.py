"""Typed commands. They need no model, and call tools through the same runner."""

import sys

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.commands.invocation import Command
from messaging.events import Message
from messaging.words import Words
from tools.results import Refusal

__all__ = ["COMMANDS", "Command", "parse", "unknown"]

COMMANDS: dict[str, Command]
"""By name. `__getattr__` imports them at the first look, since a quick answer needs none."""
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


def __getattr__(name: str) -> dict[str, Command]:
    if name != "COMMANDS":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agent.commands.table import BY_NAME

    globals()[name] = BY_NAME
    return BY_NAME


def _commands() -> dict[str, Command]:
    """Reads `COMMANDS` through the module, since a bare name does not reach `__getattr__`."""
    commands: dict[str, Command] = sys.modules[__name__].COMMANDS
    return commands


def parse(message: Message) -> tuple[str, str] | None:
    """A command's name and the rest of the line. None if the message is not a command."""
    first, *rest = message.text.split(maxsplit=1) or [""]
    name, argument = first.casefold(), "".join(rest).strip()
    if name.startswith("/") and len(name) > 1:
        return name[1:], argument
    if not message.slash_implied:
        return None
    # "/mitra new IPOs?" is a question, and must not wipe the conversation.
    command = _commands().get(name)
    return (name, argument) if command and command.claims(argument) else None


def unknown(name: str, words: Words) -> Refusal:
    """The refusal for an unknown command, which suggests the likely ones.

    It runs none of them, since a typed command makes its change without an approval card.
    """
    slips = process.extract(name, list(_commands()), scorer=OSA.distance, score_cutoff=1)
    if meant := _GUESSED.get(name) or [command for command, *_ in slips]:
        listed = ", ".join(words.slash + command for command in meant)
        return Refusal("mistyped_command", name=name, meant=listed)
    return Refusal("unknown_command", name=name[:40])
