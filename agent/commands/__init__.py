"""Typed commands. They need no model, and call tools through the same runner."""

from agent.commands import (
    admin,
    calculators,
    general,
    guide,
    investing,
    market,
    paper,
    settings,
    watching,
)
from agent.commands.invocation import Command
from messaging.events import Message

COMMANDS: dict[str, Command] = {
    command.name: command
    for module in (market, calculators, investing, watching, settings, paper, general, guide, admin)
    for command in module.COMMANDS
}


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
