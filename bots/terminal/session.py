"""One user's turns at the terminal.

They skip the inbox and the outbox, since the person is right there, and so they can run beside the
bot without touching its queues.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import structlog

from agent.intake.client_details import without_client
from agent.routing.callers import identify
from agent.turns import keep_log
from bots.assistant import Assistant
from bots.wiring import mailer_for
from config.clock import nepal_day
from config.problems import OperatorError
from messaging import platforms
from messaging.channel import TryLater, Unreachable
from messaging.events import EMAIL, TERMINAL, Address, Attachment, Conversation, Event, Message, Tap
from messaging.turn import Turn
from store.scopes import of_user
from store.unit_of_work import UnitOfWork
from tools.context import Caller
from tools.runtime.approvals import APPROVE
from tools.runtime.outcome import Outcome

log = structlog.get_logger()


def user_id(name: str) -> str:
    """A platform's user, such as telegram:42, or else a name on this machine."""
    if platforms.is_user_id(name):
        return name
    local = name.removeprefix("local:")
    if ":" in local or not local.strip() or not local.isprintable() or len(local) > 64:
        raise OperatorError(f"{name!r} is not a name, or an id like {platforms.example_ids()}.")
    return f"local:{local}"


async def _read_file(attachment: Attachment, most: int) -> bytes:
    def read() -> bytes:
        with Path(attachment.reference).open("rb") as file:
            return file.read(most)

    try:
        return await asyncio.to_thread(read)
    except OSError as error:
        raise Unreachable(str(error)) from error


def approve_actions(turn: Turn) -> list[str]:
    """What to tap to approve each card that a turn showed."""
    actions = (button.action for reply in turn.replies for button in reply.post.buttons)
    return [action for action in actions if action.startswith(f"{APPROVE}:")]


class Session:
    """Says things to the bot as one user, and returns each turn with its replies."""

    def __init__(self, assistant: Assistant, user: str, *, sends_mail: bool = True) -> None:
        self._assistant = assistant
        self._sends_mail = sends_mail
        address = Address(platform=TERMINAL, chat=TERMINAL)
        self.user = user_id(user)
        self._conversation = Conversation(address=address, user=self.user)

    async def say(
        self, text: str, attachments: tuple[Attachment, ...] = (), quoted: str = ""
    ) -> Turn:
        message = Message(
            conversation=self._conversation, text=text, attachments=attachments, quoted=quoted
        )
        return await self._handle(message)

    async def tap(self, action: str) -> Turn:
        return await self._handle(Tap(conversation=self._conversation, action=action))

    async def call(self, name: str, arguments: object) -> tuple[Outcome, Turn]:
        """As if the model had made the call."""
        async with self._turn(Message(conversation=self._conversation, text="")) as caller:
            outcome = await self._assistant.runner.call(caller, "model", name, arguments)
            keep_log(caller)
        return outcome, caller.turn

    async def ask_the_model(self, text: str, quoted: str = "") -> Caller:
        """Goes past commands and quick answers, to see what the model itself does."""
        message = Message(conversation=self._conversation, text=text, quoted=quoted)
        if self._assistant.loop is None:
            raise OperatorError("This needs a model. Set ANTHROPIC_API_KEY.")
        async with self._turn(message) as caller:
            await self._assistant.loop.answer(caller, message)
        return caller

    async def approve(self, asking: Turn) -> Outcome | None:
        """Taps Approve on the card that `call` led to, if it led to one."""
        action = next(iter(approve_actions(asking)), "")
        tap = Tap(conversation=self._conversation, action=action)
        async with self._turn(tap) as caller:
            outcome = await self._assistant.taps.handle(caller, tap)
            keep_log(caller)
        return outcome

    async def _handle(self, event: Event) -> Turn:
        if isinstance(event, Message):
            services = self._assistant.services
            longest = services.settings.limits.message_characters
            event = without_client(event, nepal_day(services.clock()), longest)
        async with self._turn(event) as caller:
            await self._assistant.router.handle(caller, event, _read_file)
        return caller.turn

    @asynccontextmanager
    async def _turn(self, event: Event) -> AsyncIterator[Caller]:
        database = self._assistant.services.database
        async with UnitOfWork.on(database, of_user(event.conversation.user)) as work:
            caller = await identify(self._assistant.services, event, work)
            yield caller
        if caller.turn.erased:
            await database.scrub()
        await self._send_mail(caller.turn)

    async def _send_mail(self, turn: Turn) -> None:
        """A letter must never be shown, as it may hold the code that proves its address."""
        letters = [reply for reply in turn.replies if reply.address.platform == EMAIL]
        turn.replies[:] = [reply for reply in turn.replies if reply not in letters]
        for letter in letters:
            try:
                if self._sends_mail and (mailer := mailer_for(turn.settings)):
                    await mailer.send(letter)
            except (TryLater, Unreachable) as error:
                log.error("an e-mail was not sent", reason=str(error))
                turn.replies.extend(filter(None, [letter.fallback]))
