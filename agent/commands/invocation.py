"""What a command is, and what it is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import date

import regex

from agent.parsing.command_values import only_rupees, take_dates
from agent.parsing.names import is_a_name, shorten_numbered_names, split_names
from agent.routing.direct_calls import call_and_show
from config.clock import nepal_day
from messaging.replies import plain
from messaging.turn import Turn
from tools.arguments import MOST_SYMBOLS
from tools.context import Caller, Services
from tools.results import Refusal, as_json
from tools.runtime.runner import Runner

_NUMBERED_NAME = regex.compile(r"(?<!\S)[^\s\d]++\s++[^\s\d]++\s++\d|\d-\d")
_QUESTION_WORDS = frozenset(["of", "for", "to", "is", "and", "me", "my", "the", "i", "ko", "kati"])


@dataclass(frozen=True)
class Invocation:
    """One use of a command: the text after its name, who typed it, and a way to call tools."""

    name: str
    argument: str
    caller: Caller
    runner: Runner
    services: Services

    @property
    def turn(self) -> Turn:
        return self.caller.turn

    @property
    def today(self) -> date:
        return nepal_day(self.services.clock())

    def say(self, key: str, **values: object) -> None:
        self.turn.say(plain(self.turn.words(key, **values)))

    def misused(self) -> Refusal:
        return Refusal("usage", usage=self.turn.words(f"usage.{self.name}"))

    def not_understood(self, words: str) -> Refusal:
        usage = self.turn.words(f"usage.{self.name}")
        return Refusal("unread_words", words=words[:80], usage=usage)

    async def too_many(self, names: Sequence[str]) -> Refusal:
        """For a line with more runs of words than it has room for. It names the odd ones."""
        known = (await self.services.exchange.board()).names
        odd = [name for name in names[:MOST_SYMBOLS] if not is_a_name(name[:80], known)]
        return self.not_understood(", ".join(odd or names[1:]))

    def required(self) -> str:
        if not self.argument:
            raise self.misused()
        return self.argument

    def dates(self) -> tuple[list[date], str]:
        """The dates in the argument, and the rest of it."""
        return take_dates(self.argument, self.today)

    async def with_figures(self, text: str) -> str:
        """Text in which every number is a figure, and all money is rupees."""
        only_rupees(text)
        if not _NUMBERED_NAME.search(text):  # so that a plain sum never waits for the market
            return text
        return shorten_numbered_names(text, (await self.services.exchange.board()).names)

    async def names(self, text: str) -> list[str]:
        """The securities and indices in it, each as it was typed."""
        names = split_names(text, await self.services.exchange.board())
        if not names:
            raise self.misused()
        if len(names) > MOST_SYMBOLS:
            raise Refusal("too_many_symbols", cap=MOST_SYMBOLS)
        return names

    async def call(self, tool: str, **arguments: object) -> None:
        given = as_json({name: value for name, value in arguments.items() if value is not None})
        await call_and_show(self.runner, self.services, self.caller, "command", tool, given)


@dataclass(frozen=True)
class Command:
    """A typed command. It is named after its function, less any trailing underscore."""

    run: Callable[[Invocation], Awaitable[None]]
    takes_argument: bool = True
    tappable: bool = False
    """Whether a button may run it. A client can forge a button's data, with any argument."""

    @property
    def name(self) -> str:
        return self.run.__name__.removesuffix("_")

    def claims(self, argument: str) -> bool:
        """Whether a line that begins with its bare name is this command, and not a sentence."""
        if not self.takes_argument:
            return not argument
        return "?" not in argument and _QUESTION_WORDS.isdisjoint(argument.casefold().split())
