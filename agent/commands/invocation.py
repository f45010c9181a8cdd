"""What a command is, and what it is given."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, ClassVar

import regex

from agent.parsing.command_values import LATIN_DIGITS, only_rupees, take_dates
from agent.parsing.names import is_a_name, shorten_numbered_names, split_names
from agent.routing.direct_calls import call_and_show
from agent.routing.questions import OpenQuestion, keep_open
from config.clock import nepal_day
from messaging.replies import plain
from messaging.turn import Turn
from messaging.words import catalogue
from tools.arguments import MOST_SYMBOLS
from tools.context import Caller, Origin, Services
from tools.results import Refusal, as_json
from tools.runtime.runner import Runner

_NUMBERED_NAME = regex.compile(r"(?<!\S)[^\s\d]++\s++[^\s\d]++\s++\d|\d-\d")
_PAGE = regex.compile(r"(?i)(?<!\S)page *+: *+(\d{1,9})(?!\S)")
_START_WITH_A_NAME = frozenset(["company", "alert", "watch", "unwatch"])
_QUESTION_WORDS = frozenset(["of", "for", "to", "is", "and", "me", "my", "the", "i", "ko", "kati"])


@dataclass(frozen=True)
class Invocation:
    """One use of a command: the text after its name, who typed it, and a way to call tools."""

    origin: ClassVar[Origin] = "command"

    name: str
    argument: str
    caller: Caller
    runner: Runner
    services: Services
    next_page: str = field(default="", kw_only=True)
    """The command line for the page after the one that is being called for."""

    @property
    def turn(self) -> Turn:
        return self.caller.turn

    @property
    def today(self) -> date:
        return nepal_day(self.services.clock())

    def say(self, key: str, **values: object) -> None:
        self.turn.say(plain(self.turn.words(key, **values)))

    def misused(self) -> Refusal:
        """Quotes what could not be read, and asks for what the command takes."""
        words = self.turn.words
        if self.name in _START_WITH_A_NAME and not self.argument:
            return self.ask("symbol", takes_a_name=True)
        if f"asks.{self.name}" in catalogue(words.language):
            question = words(f"asks.{self.name}")
            if self.argument:
                return Refusal("unread_answer", words=self.argument[:80], question=question)
            return Refusal("question", question=question)
        if self.argument:
            return self.not_understood(self.argument)
        return Refusal("usage", usage=words(f"usage.{self.name}"))

    def ask(self, what: str, values: Mapping[str, object] | None = None, **gap: Any) -> Refusal:
        """Asks the question `ask_for.<what>`. `gap` has the fields of an `OpenQuestion`."""
        turn, now = self.turn, self.services.clock()
        if turn.kind in ("command", "step"):  # its answer will count as typed, and need no card
            keep_open(turn, OpenQuestion(command=self.name, asked_at=now, **gap))
        return Refusal("question", question=turn.words(f"ask_for.{what}", **values or {}))

    def fault(self, what: str, **values: object) -> Refusal:
        """Says the sentence `faults.<what>`, with the example that is most like the line."""
        examples = self.turn.words(f"usage.{self.name}").splitlines()
        typed = set(self.argument.casefold().split())
        example = max(
            (line for line in examples if line.startswith(self.turn.words.slash)),
            key=lambda line: sum(word.isalpha() and word in typed for word in line.split()),
        )
        return Refusal("fault", fault=self.turn.words(f"faults.{what}", **values), example=example)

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
            raise self.ask("symbol", after=self.argument, takes_a_name=True)
        if len(names) > MOST_SYMBOLS:
            raise Refusal("too_many_symbols", cap=MOST_SYMBOLS)
        return names

    async def call(self, tool: str, **arguments: object) -> None:
        given = as_json({name: value for name, value in arguments.items() if value is not None})
        await call_and_show(
            self.runner,
            self.services,
            self.caller,
            self.origin,
            tool,
            given,
            next_page=self.next_page,
        )

    def without_page(self) -> str:
        """The argument, less any "page:2"."""
        return " ".join(_PAGE.sub("", self.argument).split())

    async def call_for_page(self, tool: str, **arguments: object) -> None:
        """For a tool that takes a `page`. If it says `has_next_page`, a button asks for that."""
        typed = _PAGE.search(self.argument.translate(LATIN_DIGITS))
        page = int(typed[1]) if typed else 1
        line = " ".join(filter(None, (self.name, self.without_page(), f"page:{page + 1}")))
        await replace(self, next_page=line).call(tool, **arguments, page=page if typed else None)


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
