"""Decides what answers an event: a command, a card, a quick answer, a reading or the model."""

from functools import cached_property
from typing import TYPE_CHECKING

from agent import commands
from agent.commands.general import asks_to_stop
from agent.commands.invocation import Invocation
from agent.intake.arrival_limits import oversize
from agent.llm import conversation_history
from agent.llm.lazy_loop import LazyModelLoop
from agent.parsing.quick_questions import QuickQuestion, may_ask_for_a_price, read_question
from agent.routing import strangers
from agent.routing.completions import complete_command
from agent.routing.direct_calls import call_and_show
from agent.routing.files.held_pictures import READ_HELD
from agent.routing.home_page import show_home
from agent.routing.taps.card_taps import CardTaps
from agent.routing.taps.command_buttons import take_step
from agent.routing.typed_approvals import point_to_the_card
from agent.turns import keep_log
from messaging.events import HOME, Event, Flood, Message, Tap
from messaging.processes import on_behalf_of
from messaging.replies import is_a_step
from tools.context import Caller, Role, Services
from tools.results import Refusal
from tools.runtime.runner import Runner

if TYPE_CHECKING:
    from agent.routing.everyday import Everyday
    from agent.routing.files.attachments import Download
    from agent.routing.files.pictures import Pictures

_BUDGET_SPENT = ("limit_user_spend", "limit_total_spend")


class Router:
    """Hands each event to a command, a card, a quick answer, a reading or the model loop."""

    def __init__(
        self, services: Services, runner: Runner, taps: CardTaps, loop: LazyModelLoop | None
    ) -> None:
        self._services = services
        self._runner = runner
        self._taps = taps
        self._loop = loop

    @cached_property
    def _everyday(self) -> "Everyday":
        from agent.routing.everyday import Everyday

        return Everyday(self._services, self._runner)

    @cached_property
    def _pictures(self) -> "Pictures":
        from agent.routing.files.pictures import Pictures

        return Pictures(self._loop.model if self._loop else None)

    async def handle(self, caller: Caller, event: Event, download: "Download") -> None:
        """Answers the event. The replies, and any refusal, are left in the caller's turn."""
        with on_behalf_of(caller.turn.user):
            await self._handle(caller, event, download)

    async def _handle(self, caller: Caller, event: Event, download: "Download") -> None:
        turn = caller.turn
        try:
            if isinstance(event, Message) and _is_for_another_bot(event):
                return
            if strangers.is_about_access(event):
                await strangers.take_tap(caller, event, self._runner)
            elif caller.role is Role.OUTSIDER:
                await strangers.turn_away(caller, event, self._services)
            elif isinstance(event, Flood):
                raise Refusal(event.limit, cap=event.cap, lifts_at=event.lifts_at)
            elif isinstance(event, Tap):
                await self._tapped(caller, event, download)
            else:
                await self._answer(caller, event, download)
        except Refusal as refusal:
            turn.say(refusal.card(turn.words))
        keep_log(caller)

    async def _tapped(self, caller: Caller, tap: Tap, download: "Download") -> None:
        if tap.conversation.address.thread == HOME:
            caller.turn.kind = "home"
            await show_home(caller, self._runner)
        elif tap.action == READ_HELD:
            caller.turn.kind = "file"
            invocation = Invocation("import", "", caller, self._runner, self._services)
            await self._pictures.read_held(invocation, download)
        elif self._everyday.is_a_reading(tap):
            await self._everyday.take_reading(caller, tap)
        elif is_a_step(tap.action):
            caller.turn.kind = "step"
            await take_step(caller, tap, self._runner, self._services)
        else:
            caller.turn.kind = "tap"
            await self._taps.handle(caller, tap)

    async def _answer(self, caller: Caller, message: Message, download: "Download") -> None:
        turn = caller.turn
        if message.attachments:
            await self._receive(caller, message, download)
            return
        if refusal := oversize(message, self._services):
            raise refusal
        name, argument = _command_in(message)
        if name and name in commands.COMMANDS:
            turn.kind = "command"
            invocation = Invocation(name, argument, caller, self._runner, self._services)
            await commands.COMMANDS[name].run(invocation)
        elif name:
            raise commands.unknown(name, turn.words)
        elif await complete_command(caller, message, self._runner, self._services) or (
            not self._loop and await point_to_the_card(turn, message.text, self._services)
        ):
            return
        elif quick := await self._quick(message):
            turn.kind = "quick"
            for tool, arguments in quick.calls:
                await call_and_show(
                    self._runner, self._services, caller, "command", tool, arguments
                )
        elif not await self._everyday.answer(caller, message):
            await self._ask_the_model(caller, message)

    async def _receive(self, caller: Caller, message: Message, download: "Download") -> None:
        from agent.routing.files.attachments import can_read, explain_unread, read_attachments

        files = message.attachments
        has_pictures = any(map(self._pictures.takes, files))
        if not (has_pictures or can_read(files)):
            explain_unread(caller.turn, files)
            return
        # The reader of pictures answers for their sizes itself, once for a whole album.
        measured = message.model_copy(update={"attachments": ()}) if has_pictures else message
        if refusal := oversize(measured, self._services):
            raise refusal
        caller.turn.kind = "file"
        invocation = Invocation("import", message.text, caller, self._runner, self._services)
        read = self._pictures.receive if has_pictures else read_attachments
        await read(invocation, files, download)

    async def _ask_the_model(self, caller: Caller, message: Message) -> None:
        """Asks the model. Without one, or without money for it, offers the nearest readings."""
        turn, text = caller.turn, message.text
        if self._loop:
            turn.kind = "model"
            await self._loop.answer(caller, message)
            if caller.setback in _BUDGET_SPENT:
                await self._everyday.add_nearest(turn, text)
        elif not self._services.exchange.last_known.securities and may_ask_for_a_price(text):
            raise Refusal("no_market_data")
        else:
            await self._everyday.say_nearest(turn, text)

    async def _quick(self, message: Message) -> QuickQuestion | None:
        exchange = self._services.exchange
        board = exchange.last_known if exchange.last_known.securities else await exchange.board()
        quick = read_question(message.text, board.names)
        if quick and quick.bare and message.text.split()[0].casefold() in commands.COMMANDS:
            return None  # "company NABIL"
        if quick and quick.bare and self._loop:  # "NABIL" may answer "which one did you buy?"
            asked = await conversation_history.last_words(
                self._services.database, message.conversation
            )
            return None if "?" in asked or message.quoted else quick
        return quick


def _command_in(message: Message) -> tuple[str, str]:
    """Its name and argument, which are empty if the message is no command."""
    if not message.text.strip():
        return "help", ""
    if asks_to_stop(message):
        return "stop", ""
    return commands.parse(message) or ("", "")


def _is_for_another_bot(message: Message) -> bool:
    name, _ = commands.parse(message) or ("", "")
    return message.overheard and name not in commands.COMMANDS
