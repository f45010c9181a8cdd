"""Calling a tool without the model."""

from agent.llm import notes
from agent.routing.next_steps import with_next_steps
from tools.context import Caller, Origin, Services
from tools.results import Json, fit
from tools.runtime.runner import Runner

_NOTE_LENGTH = 1500
_ALSO_NOTED = ("estimate_trade", "estimate_own_sale")
"""Other tools that the model is not offered hold what it must not see, such as an address."""


async def call_and_show(
    runner: Runner, services: Services, caller: Caller, origin: Origin, tool: str, arguments: Json
) -> None:
    """Shows the tool's card, and notes the result so that "why?" has something to refer to."""
    turn, outcome = caller.turn, await runner.call(caller, origin, tool, arguments)
    if card := with_next_steps(turn.words, tool, arguments, outcome):
        turn.say(card)
    if tool in runner.tools and (runner.tools[tool].offered or tool in _ALSO_NOTED):
        note = {
            "command_ran": tool,
            "with": arguments,
            "result": fit(outcome.payload, _NOTE_LENGTH),
        }
        turn.work.defer(lambda tx: notes.add(tx, turn.conversation, note, services.clock()))
