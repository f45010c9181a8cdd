"""Works out who sent an event: their role, and the language to answer them in."""

from agent import commands
from agent.parsing.command_values import take_account
from agent.parsing.language import detect_language, without_account_name
from agent.turns import new_turn
from config.settings import Settings
from messaging.events import Event, Message
from messaging.words import Language
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role, Services
from users import people
from users.admission import Vouch, access_of
from users.people import Person

_TAKE_A_BARE_ACCOUNT = ("portfolio", "allocation", "report")


async def identify(
    services: Services, event: Event, work: UnitOfWork, vouch: Vouch | None = None
) -> Caller:
    """Starts the event's turn, in its sender's language and with their role."""
    person = await people.find(services.database, event.conversation.user)
    role = await _role(services.settings, person, event, vouch)
    shown = _language_shown(event)
    language = person.pinned_language or shown or person.language
    turn = new_turn(services.settings, event.conversation, work, language)
    if isinstance(event, Message):
        turn.reply_to = event.message_id
    turn.language_pinned = person.pinned_language is not None
    if shown and shown != (person.language or "en") and role >= Role.MEMBER:
        work.defer(lambda tx: people.remember_language(tx, person.id, shown))
    return Caller(turn, role, blocked=person.role == "blocked")


async def _role(settings: Settings, person: Person, event: Event, vouch: Vouch | None) -> Role:
    access = await access_of(person, event.conversation.address, settings, vouch)
    if access is None:
        return Role.OUTSIDER
    if isinstance(event, Message) and event.anonymous:
        return Role.VISITOR
    return Role.ADMIN if access == "admin" else Role.MEMBER


def _language_shown(event: Event) -> Language | None:
    """An account's name does not show it, and nor do a command's Latin words, such as "bought"."""
    if not isinstance(event, Message):
        return None
    if command := commands.parse(event):
        name, argument = command
        if argument.isascii() or name in _TAKE_A_BARE_ACCOUNT:
            argument = ""
        line = f"{name} {argument and take_account(argument)[1]}"
        return "ne" if not line.isascii() and detect_language(line) == "ne" else None
    if event.attachments:
        return detect_language(take_account(event.text)[1])
    return detect_language(without_account_name(event.text))
