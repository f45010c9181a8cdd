"""Gathers the commands of every subject, by name."""

from dataclasses import replace
from functools import wraps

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
BY_NAME: dict[str, Command] = {
    command.name: _naming_unused_words(command)
    for module in _MODULES
    for command in module.COMMANDS
}
