"""The terminal chat, and the single turn that `ask` makes."""

import asyncio
import shlex
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import TypeAlias

from agent.routing.typed_approvals import is_yes_or_no
from bots.terminal.screen import Screen
from bots.terminal.session import Session
from bots.wiring import open_assistant
from config.settings import Settings
from messaging.cancellation import cancel_and_wait
from messaging.replies import Button, is_a_step
from messaging.turn import Turn
from messaging.words import Words
from users import people

Choose: TypeAlias = Callable[[tuple[Button, ...], Words], Awaitable[Button | None]]


async def show_and_settle(session: Session, screen: Screen, turn: Turn, choose: Choose) -> None:
    """Shows each reply in turn, and after each card taps whichever button is chosen."""
    for reply in turn.replies:
        screen.show_post(reply.post)
        answers = tuple(b for b in reply.post.buttons if not is_a_step(b.action))
        if answers and (button := await choose(answers, turn.words)):
            await show_and_settle(session, screen, await session.tap(button.action), choose)
    if turn.notice and not turn.replies:
        screen.console.print(turn.notice)


async def chat(settings: Settings, user: str) -> None:
    from bots.terminal.notices import keep_watch  # `ask` has no use for the notification jobs

    screen = Screen()
    async with AsyncExitStack() as stack:
        assistant = await stack.enter_async_context(open_assistant(settings))
        session = Session(assistant, user)
        person = await people.find(assistant.services.database, session.user)
        words = Words(person.pinned_language or person.language or "en")
        board = await assistant.services.exchange.board()
        if not (board.quotes or board.securities):
            reason = assistant.services.exchange.trouble or words("terminal.nothing_stored")
            screen.console.print(words("terminal.going_to_demo", reason=reason), end="\n\n")
            await stack.aclose()
            demo = settings.model_copy(update={"market": "demo"})
            assistant = await stack.enter_async_context(open_assistant(demo))
            session = Session(assistant, user)
        screen.show(await session.say("/start"))
        in_a_browser = words("sign_in.in_a_browser", user=shlex.quote(session.user))
        screen.console.print(in_a_browser, style="dim", markup=False)
        screen.console.print(words("terminal.how_to_leave"), style="dim")
        watch = asyncio.create_task(keep_watch(assistant, screen, session.user))
        stack.push_async_callback(cancel_and_wait, [watch])
        keyboard = _Keyboard(screen)
        while (line := await keyboard.message()) not in (None, "/quit", "/exit"):
            if line:
                await show_and_settle(session, screen, await session.say(line), keyboard.choose)


class _Keyboard:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._typed_at_a_card = ""

    async def message(self) -> str | None:
        line, self._typed_at_a_card = self._typed_at_a_card, ""
        return line or await _read_line(self._screen, "> ")

    async def choose(self, buttons: tuple[Button, ...], words: Words) -> Button | None:
        """A number stands in for the tap, and a "yes" or any other single word is asked again.

        Enter leaves the card unanswered. So does a command or a sentence, which is sent next.
        """
        choices = {str(number): button for number, button in enumerate(buttons, start=1)}
        prompt = "  ".join(f"[{number}] {button.label}" for number, button in choices.items())
        while not self._typed_at_a_card and (line := await _read_line(self._screen, f"{prompt}: ")):
            if line in choices:
                return choices[line]
            if line.startswith("/") or (" " in line and not is_yes_or_no(line)):
                self._typed_at_a_card = line
            else:
                hint = words("terminal.type_a_number", first=buttons[0].label)
                self._screen.console.print(hint, markup=False)
        self._screen.console.print(words("terminal.card_left"))
        return None


async def _read_line(screen: Screen, prompt: str) -> str | None:
    """None at the end of input. The thread is a daemon, so that Ctrl-C need not wait for Enter."""
    line: Future[str | None] = Future()

    def read() -> None:
        line.set_running_or_notify_cancel()
        try:
            line.set_result(screen.console.input(prompt, markup=False).strip())
        except (EOFError, UnicodeDecodeError):
            line.set_result(None)

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)
