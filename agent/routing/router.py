"""Decides who is asking and what answers: a command, a card, a quick answer or the model."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias

from agent import commands
from agent.commands.general import asks_to_stop
from agent.commands.guide import examples
from agent.commands.invocation import Invocation
from agent.llm import conversation_history
from agent.llm.loop import ModelLoop
from agent.llm.model import Model
from agent.parsing.language import detect_language
from agent.parsing.quick_questions import QuickQuestion, may_ask_for_a_price, read_question
from agent.routing.attachments import Download, receive_files
from agent.routing.card_taps import CardTaps
from agent.routing.command_buttons import take_step
from agent.routing.direct_calls import call_and_show
from agent.routing.home_page import show_home
from messaging.events import HOME, TERMINAL, Conversation, Event, Flood, Message, Tap
from messaging.processes import on_behalf_of
from messaging.replies import Card, is_a_step, plain
from messaging.turn import Turn
from messaging.words import LANGUAGES, Language, Words, catalogue
from store.unit_of_work import UnitOfWork
from tools.context import Caller, Role, Services
from tools.results import Refusal
from tools.runtime import log
from tools.runtime.runner import Runner
from users import people
from users.people import Person

Vouch: TypeAlias = Callable[[str], Awaitable[bool]]

_SLASHES = {"slack": "/mitra "}
"""Slack keeps any other slash command for itself."""


class Router:
    def __init__(self, services: Services, runner: Runner, model: Model | None) -> None:
        self.services = services
        self.runner = runner
        for language in LANGUAGES:
            catalogue(language)  # now, so that no turn waits for the disk
        self.taps = CardTaps(runner, services)
        self.loop = ModelLoop(model, runner, services) if model else None

    def new_turn(
        self, conversation: Conversation, work: UnitOfWork, language: Language | None
    ) -> Turn:
        words = Words(language or "en", _SLASHES.get(conversation.address.platform, "/"))
        return Turn(conversation, words, work, self.services.settings)

    async def identify(self, event: Event, work: UnitOfWork, vouch: Vouch | None = None) -> Caller:
        person = await people.find(self.services.database, event.conversation.user)
        role = await self._role(person, event, vouch)
        shown = detect_language(_own_words(event))
        language = person.pinned_language or shown or person.language
        turn = self.new_turn(event.conversation, work, language)
        if isinstance(event, Message):
            turn.reply_to = event.message_id
        turn.language_pinned = person.pinned_language is not None
        if shown and shown != (person.language or "en") and role >= Role.MEMBER:
            work.defer(lambda tx: people.remember_language(tx, person.id, shown))
        return Caller(turn, role, blocked=person.role == "blocked")

    async def handle(self, caller: Caller, event: Event, download: Download) -> None:
        with on_behalf_of(caller.turn.user):
            await self._handle(caller, event, download)

    async def _handle(self, caller: Caller, event: Event, download: Download) -> None:
        turn = caller.turn
        try:
            if isinstance(event, Message) and _is_for_another_bot(event):
                return
            if caller.role is Role.OUTSIDER:
                _turn_away(caller, event)
            elif isinstance(event, Flood):
                raise Refusal(event.limit, cap=event.cap, lifts_at=event.lifts_at)
            elif isinstance(event, Tap):
                await self._tapped(caller, event)
            else:
                await self._answer(caller, event, download)
        except Refusal as refusal:
            turn.say(refusal.card(turn.words))
        self.keep_log(caller)

    def keep_log(self, caller: Caller) -> None:
        user = None if caller.turn.erased else caller.turn.user
        caller.turn.work.defer(
            partial(log.save, user=user, calls=caller.calls, microdollars=caller.microdollars)
        )

    async def _role(self, person: Person, event: Event, vouch: Vouch | None) -> Role:
        if event.conversation.address.platform == TERMINAL:  # whoever has the shell is the operator
            local = person.id.startswith("local:")
            return Role.ADMIN if local or person.role == "admin" else Role.MEMBER
        if person.role == "blocked":
            return Role.OUTSIDER
        open_to_all = self.services.settings.access == "open"
        if not (person.role or open_to_all or (vouch and await vouch(person.id))):
            return Role.OUTSIDER
        if isinstance(event, Message) and event.anonymous:
            return Role.VISITOR
        return Role.ADMIN if person.role == "admin" else Role.MEMBER

    async def _tapped(self, caller: Caller, tap: Tap) -> None:
        if tap.conversation.address.thread == HOME:
            caller.turn.kind = "home"
            await show_home(caller, self.runner)
        elif is_a_step(tap.action):
            caller.turn.kind = "step"
            await take_step(caller, tap, self.runner, self.services)
        else:
            caller.turn.kind = "tap"
            await self.taps.handle(caller, tap)

    async def _answer(self, caller: Caller, message: Message, download: Download) -> None:
        turn = caller.turn
        if message.attachments and all(item.kind != "file" for item in message.attachments):
            lines = turn.words(f"media.{message.attachments[0].kind}").splitlines()
            turn.say(Card(lines=tuple(lines), buttons=examples(turn.words)))
            return
        if refusal := oversize(message, self.services):
            raise refusal
        if message.attachments:
            turn.kind = "file"
            invocation = Invocation("import", message.text, caller, self.runner, self.services)
            await receive_files(invocation, message.attachments, download)
            return
        name, argument = _command_in(message)
        if name in commands.COMMANDS:
            turn.kind = "command"
            invocation = Invocation(name, argument, caller, self.runner, self.services)
            await commands.COMMANDS[name].run(invocation)
        elif name:
            raise commands.unknown(name, turn.words)
        elif quick := await self._quick(message):
            turn.kind = "quick"
            for tool, arguments in quick.calls:
                await call_and_show(self.runner, self.services, caller, "command", tool, arguments)
        elif self.loop is None:
            no_market = not self.services.exchange.last_known.securities
            wants_one = no_market and may_ask_for_a_price(message.text)
            raise Refusal("no_market_data" if wants_one else "no_model")
        else:
            turn.kind = "model"
            await self.loop.answer(caller, message)

    async def _quick(self, message: Message) -> QuickQuestion | None:
        exchange = self.services.exchange
        board = exchange.last_known if exchange.last_known.securities else await exchange.board()
        quick = read_question(message.text, board.names)
        if quick and quick.bare and self.loop:  # "NABIL" may answer "which one did you buy?"
            asked = await conversation_history.last_words(
                self.services.database, message.conversation
            )
            return None if "?" in asked or message.quoted else quick
        return quick


def oversize(message: Message, services: Services) -> Refusal | None:
    limits = services.settings.limits
    if len(message.text) > limits.message_characters:
        return Refusal("limit_message_length", cap=limits.message_characters)
    sizes = [attachment.size for attachment in message.attachments]
    if sizes and min(sizes) > limits.file_bytes:  # if any fits, each file gets its own answer
        return Refusal("limit_file_size", cap=limits.file_bytes)
    return None


def _command_in(message: Message) -> tuple[str, str]:
    """Its name and argument, which are empty if the message is no command."""
    if not message.text.strip():
        return "help", ""
    if asks_to_stop(message):
        return "stop", ""
    return commands.parse(message) or ("", "")


def _own_words(event: Event) -> str:
    """A command's Latin arguments, such as MERO or "at", say nothing about the language."""
    if not isinstance(event, Message):
        return ""
    return "" if commands.parse(event) and event.text.isascii() else event.text


def _is_for_another_bot(message: Message) -> bool:
    name, _ = commands.parse(message) or ("", "")
    return message.overheard and name not in commands.COMMANDS


def _turn_away(caller: Caller, event: Event) -> None:
    turn = caller.turn
    if isinstance(event, Tap) and event.conversation.address.thread != HOME:
        turn.notice = turn.words("cards.not_yours")
    elif not (isinstance(event, Flood) or caller.blocked):
        turn.say(plain(turn.words("access.stranger", user=turn.user)))
