"""What a stranger is told, and the taps that ask for access and answer such a request."""

from dataclasses import replace
from typing import TypeGuard

from messaging.events import HOME, Event, Flood, Tap
from messaging.replies import Button, Card
from messaging.words import LANGUAGES
from tools.context import Caller, Services
from tools.families.users.access_requests import ANSWER_ACTION, ASK_ACTION
from tools.runtime.runner import Runner
from users import admission, people


def is_about_access(event: Event) -> TypeGuard[Tap]:
    return isinstance(event, Tap) and event.action.partition(":")[0] in (ASK_ACTION, ANSWER_ACTION)


async def take_tap(caller: Caller, tap: Tap, runner: Runner) -> None:
    turn, (verb, _, rest) = caller.turn, tap.action.partition(":")
    turn.kind = "tap"
    if caller.blocked:
        turn.notice = turn.words("cards.not_yours")
        return
    if verb == ASK_ACTION:
        # A stranger's language is not stored, so their button carries it.
        language = next((known for known in LANGUAGES if known == rest), turn.words.language)
        turn.words = replace(turn.words, language=language)
        outcome = await runner.call(caller, "command", "request_access", {"name": tap.sender_name})
    else:
        answer, _, request_id = rest.partition(":")
        arguments = {"request_id": request_id, "answer": answer}
        outcome = await runner.call(caller, "command", "answer_access_request", arguments)
    if outcome.card and verb == ANSWER_ACTION and outcome.status == "ok":
        turn.notice = outcome.card.lines[0]  # the admin's own card is closed with the others
    elif outcome.card:
        turn.say(outcome.card)


async def turn_away(caller: Caller, event: Event, services: Services) -> None:
    """Says that the bot is private, and offers to ask the admins if there are any."""
    turn, words = caller.turn, caller.turn.words
    at_home = event.conversation.address.thread == HOME
    if isinstance(event, Tap) and not at_home:
        turn.notice = words("cards.not_yours")
        return
    if isinstance(event, Flood) or caller.blocked:
        return
    can_ask = admission.may_ask_for_access(people.Person(turn.user))
    async with services.database.read() as connection:
        can_ask = can_ask and bool(await admission.admins_in_chat(connection))
    advice = "ask_the_operator" if not can_ask else "write_to_ask" if at_home else "may_ask"
    lines = (words("access_request.private"), words(f"access_request.{advice}", user=turn.user))
    ask = Button(label=words("access_request.ask"), action=f"{ASK_ACTION}:{words.language}")
    turn.say(Card(lines=lines, buttons=(ask,) if advice == "may_ask" else ()))
