"""Buttons that stand for a command: the likely next steps, and what a tap on one may run."""

from agent import commands
from agent.commands.invocation import Invocation
from messaging.events import Tap
from messaging.replies import REFRESH
from messaging.text.compose import split
from messaging.turn import Turn
from tools.context import Caller, Services
from tools.runtime.runner import Runner


def is_tappable(name: str) -> bool:
    """A client can send any data as a button's, so a command must say that one may run it."""
    return name in commands.COMMANDS and commands.COMMANDS[name].tappable


def command_of(tap: Tap) -> tuple[str, str]:
    """The name and argument that a step's button holds."""
    name, _, argument = tap.action.partition(":")[2].partition(" ")
    return name, argument.strip()


async def take_step(caller: Caller, tap: Tap, runner: Runner, services: Services) -> None:
    name, argument = command_of(tap)
    if not is_tappable(name):
        caller.turn.notice = caller.turn.words("cards.gone")
        return
    await commands.COMMANDS[name].run(Invocation(name, argument, caller, runner, services))
    if tap.action.startswith(f"{REFRESH}:") and tap.genuine:
        _in_place(caller.turn, tap)


def _in_place(turn: Turn, tap: Tap) -> None:
    """Makes the refreshed card replace the tapped one. Any other reply is sent as a new message."""
    for position, reply in enumerate(turn.replies):
        same = any(button.action == tap.action for button in reply.post.buttons)
        if same and reply.address == turn.conversation.address and len(split(reply.post)) == 1:
            turn.replies[position] = reply.model_copy(update={"replaces": tap.message_id})
            turn.notice = turn.words("steps.refreshed")  # it may look just as it did
