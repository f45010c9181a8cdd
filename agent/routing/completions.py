"""A short message, such as "500", that gives a command what it has just asked for."""

from agent import commands
from agent.commands.invocation import Invocation
from agent.llm import notes
from agent.routing.questions import OpenQuestion
from messaging.events import Message
from tools.context import Caller, Services
from tools.runtime.runner import Runner

_LONGEST_ANSWER = 60
_MOST_WORDS = 6


async def complete_command(
    caller: Caller, message: Message, runner: Runner, services: Services
) -> bool:
    """Runs the command that is waiting for this message, if there is one."""
    turn, text = caller.turn, " ".join(message.text.split()).rstrip(".।")
    if not text or len(text) > _LONGEST_ANSWER or text.count(" ") >= _MOST_WORDS or "?" in text:
        return False  # so that a sentence costs no query
    noted = await notes.read(services.database, turn.conversation)
    question = OpenQuestion.in_note(noted[max(noted)], services.clock()) if noted else None
    if question is None:
        return False
    board = (
        await services.exchange.board() if question.takes_a_name else services.exchange.last_known
    )
    if not question.is_answered_by(text, board.names):
        return False
    turn.kind = "command"
    argument = question.argument_with(text)
    await commands.COMMANDS[question.command].run(
        Invocation(question.command, argument, caller, runner, services)
    )
    # After a refusal such as "a price must be above 0" this is not reached, so it can be retyped.
    closed = {"command_completed": question.command, "result": {}}
    turn.work.defer(lambda tx: notes.add(tx, turn.conversation, closed, services.clock()))
    return True
