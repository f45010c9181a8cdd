"""Calling a tool without the model."""

from agent.llm import notes
from messaging.replies import Button
from tools.context import Caller, Origin, Services
from tools.results import Json, fit
from tools.runtime.runner import Runner

_NOTE_LENGTH = 1500


async def call_and_show(
    runner: Runner,
    services: Services,
    caller: Caller,
    origin: Origin,
    tool: str,
    arguments: Json,
    *,
    next_page: str = "",
) -> None:
    """Shows the tool's card, and notes the result so that "why?" has something to refer to.

    `next_page` is the command line that shows the page after this one, if there is one.
    """
    turn, outcome = caller.turn, await runner.call(caller, origin, tool, arguments)
    if card := outcome.card_with_next_buttons:
        if next_page and outcome.payload.get("has_next_page"):
            button = Button.running(turn.words("steps.next_page"), next_page)
            card = card.model_copy(update={"buttons": (button, *card.buttons)})
        turn.say(card)
    if tool in runner.tools and runner.tools[tool].is_noted:
        note = {
            "command_ran": tool,
            "with": arguments,
            "result": fit(outcome.payload, _NOTE_LENGTH),
        }
        turn.work.defer(lambda tx: notes.add(tx, turn.conversation, note, services.clock()))
