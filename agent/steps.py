"""Buttons that stand for a command: the likely next steps, and what a tap on one may run."""

from agent.commands import COMMANDS
from agent.commands.invocation import Invocation
from messaging.events import Tap
from tools.context import Caller, Services
from tools.runner import Runner

_READ_ONLY = frozenset(
    ["price", "company", "index", "market", "history", "chart", "heatmap", "screen", "news",
     "dividends", "ipo", "calendar", "portfolio", "allocation", "help"]
)  # fmt: skip


def is_tappable(name: str) -> bool:
    """A client can send any data as a button's, so no other command may be run by one."""
    return name in COMMANDS and (COMMANDS[name].tappable or name in _READ_ONLY)


async def take_step(caller: Caller, tap: Tap, runner: Runner, services: Services) -> None:
    name, _, argument = tap.action.partition(":")[2].partition(" ")
    if not is_tappable(name):
        caller.turn.notice = caller.turn.words("cards.gone")
        return
    await COMMANDS[name].run(Invocation(name, argument.strip(), caller, runner, services))
