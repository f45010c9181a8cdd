"""Answers a plain message by running the command that it stands for."""

import asyncio
from collections.abc import Iterator, Sequence

from agent.commands import COMMANDS
from agent.commands.invocation import Invocation
from agent.everyday.intents import listed_under
from agent.everyday.reader import LONGEST, Reader, Reading, reader
from agent.everyday.terms import Term
from agent.llm import conversation_history
from agent.routing.direct_calls import call_and_show
from agent.routing.follow_ups import asks_the_same, last_call, leans_on_the_last
from messaging.events import Message, Tap
from messaging.replies import MAX_ACTION_BYTES, RUN, Button, Card, plain
from messaging.turn import Turn
from messaging.words import Words
from tools.context import Caller, Services
from tools.guide.buttons import article_button, contents_button
from tools.guide.search import search_guide
from tools.runtime.runner import Runner

_MEANT = "meant "
"""Begins the command of a button that offers a reading."""
_MOST_READINGS = 3
_BARE_ARGUMENTS = frozenset(["name", "nepse", "number", "period", "comma"])
_LONGEST_ANSWER = 2
"""In terms. So short a message may be the answer to the model's question."""


class _ReadCommand(Invocation):
    """A command that code read from a plain message. It may be wrong, so a change gets a card."""

    origin = "text"


class Everyday:
    """Runs what a plain message asks for, or offers what it may have meant."""

    def __init__(self, services: Services, runner: Runner) -> None:
        self._services = services
        self._runner = runner
        self._reader: Reader | None = None
        self._training = asyncio.Lock()

    @staticmethod
    def is_a_reading(tap: Tap) -> bool:
        return tap.action.startswith(f"{RUN}:{_MEANT}")

    async def answer(self, caller: Caller, message: Message) -> bool:
        """Returns False, having done nothing, unless it is sure of what is meant."""
        if len(message.text) > LONGEST:  # so that it need not wait for the training
            return False
        trained = await self._trained()
        terms = trained.terms(message.text, self._services.exchange.last_known.names)
        if not terms:
            return False
        follows_up = not message.quoted and (leans_on_the_last(terms) or asks_the_same(terms))
        last = await last_call(self._services, message.conversation) if follows_up else None
        if last and (symbol := asks_the_same(terms)) and last.can_be_repeated(self._runner.tools):
            caller.turn.kind = "everyday"
            arguments = last.arguments | {"symbol": symbol}
            await call_and_show(self._runner, self._services, caller, "text", last.tool, arguments)
            return True
        sure = trained.read(message.text, terms, last.symbol if last else "")
        if last and not sure:  # it names no company because it is about none, such as a how-to
            sure, last = trained.read(message.text, terms), None
        line = sure.line if sure else _bare_command(message.text, terms)
        if not (sure or line):
            return False
        if not last and await self._may_answer_the_model(message, terms):
            return False
        if sure and sure.intent.say:
            caller.turn.kind = "everyday"
            caller.turn.say(plain(caller.turn.words(sure.intent.say)))
        else:
            await self._run(caller, line)
        return True

    async def _may_answer_the_model(self, message: Message, terms: Sequence[Term]) -> bool:
        if len(terms) > _LONGEST_ANSWER or any("name" in term.concepts for term in terms):
            return False
        said = await conversation_history.last_words(self._services.database, message.conversation)
        return said.rstrip().endswith("?")

    async def say_nearest(self, turn: Turn, text: str) -> None:
        """The commands are written out too, since the terminal shows no such buttons."""
        buttons = await self._nearest(turn.words, text)
        lines = (b.action.partition(":")[2].removeprefix(_MEANT) for b in buttons)
        typed = (turn.words.slash + line for line in lines)
        turn.say(Card(lines=(turn.words("everyday.no_model"), *typed), buttons=buttons))

    async def add_nearest(self, turn: Turn, text: str) -> None:
        """Puts them under the turn's last reply, which says why the model could not answer."""
        if turn.replies:
            last, buttons = turn.replies[-1], await self._nearest(turn.words, text)
            post = last.post.model_copy(update={"buttons": buttons})
            turn.replies[-1] = last.model_copy(update={"post": post})

    async def _nearest(self, words: Words, text: str) -> tuple[Button, ...]:
        """Two or three things that the message may have meant."""
        trained = await self._trained()
        terms = trained.terms(text, self._services.exchange.last_known.names)
        offers = _offers(words, text, terms, trained.nearest(text, terms))
        fitting = {b.action: b for b in offers if len(b.action.encode()) <= MAX_ACTION_BYTES}
        buttons = tuple(fitting.values())[:_MOST_READINGS]
        if len(buttons) < _MOST_READINGS - 1:
            return *buttons, Button.running(words("readings.help"), "help"), contents_button(words)
        return buttons

    async def take_reading(self, caller: Caller, tap: Tap) -> None:
        """A client can forge a button's data, so only a command that an intent names is run."""
        line = tap.action.removeprefix(f"{RUN}:{_MEANT}")
        intents = (await self._trained()).intents.values()
        if line.partition(" ")[0] in {each.split()[0] for i in intents for each in i.run}:
            await self._run(caller, line)
        else:
            caller.turn.notice = caller.turn.words("cards.gone")

    async def _run(self, caller: Caller, line: str) -> None:
        caller.turn.kind = "everyday"
        name, _, argument = line.partition(" ")
        await COMMANDS[name].run(_ReadCommand(name, argument, caller, self._runner, self._services))

    async def _trained(self) -> Reader:
        if self._reader is None:
            async with self._training:
                self._reader = await asyncio.to_thread(reader)
        return self._reader


def _bare_command(text: str, terms: Sequence[Term]) -> str:
    """A command typed without its slash, followed by nothing but names and figures."""
    name, *arguments = text.strip(" .!?।").split() or [""]
    command = COMMANDS.get(name.casefold())
    if command is None or (arguments and not command.takes_argument):
        return ""
    plain_arguments = all(term.concepts & _BARE_ARGUMENTS for term in terms[1:])
    if not plain_arguments or command.name in listed_under("not_bare"):
        return ""
    return " ".join([command.name, *arguments])


def _offers(
    words: Words, text: str, terms: Sequence[Term], readings: Sequence[Reading]
) -> Iterator[Button]:
    for reading in readings:
        name, _, argument = reading.line.partition(" ")
        if name not in ("guide", "start"):  # articles follow, under their own titles
            label = f"{words(f'readings.{reading.intent.label}')} {argument}".strip()
            yield Button.running(label, _MEANT + reading.line)
    for symbol in (term.value for term in terms if "name" in term.concepts):
        yield Button.running(f"{words('readings.price')} {symbol}", f"price {symbol}")
        yield Button.running(f"{words('readings.profile')} {symbol}", f"{_MEANT}company {symbol}")
    for article in search_guide(text).articles:
        yield article_button(words, article)
