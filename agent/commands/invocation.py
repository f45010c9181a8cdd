"""What a command is, and what it is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date

from agent.calling import call_and_show
from agent.typed import take_dates
from config.clock import nepal_day
from messaging.replies import plain
from messaging.turn import Turn
from tools.arguments import MOST_SYMBOLS
from tools.context import Caller, Services
from tools.results import Refusal, as_json
from tools.runner import Runner

_QUESTION_WORDS = frozenset(["of", "for", "to", "is", "and", "me", "my", "the", "i", "ko", "kati"])


@dataclass(frozen=True)
class Invocation:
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

    def required(self) -> str:
        if not self.argument:
            raise self.misused()
        return self.argument

    def dates(self) -> tuple[list[date], str]:
        """The dates in the argument, and the rest of it."""
        return take_dates(self.argument, self.today)

    async def symbols(self, *others: str) -> list[str]:
        """The argument's words, if they are two or more and each is a symbol or one of `others`."""
        words = [*dict.fromkeys(self.required().upper().replace(",", " ").split())]
        if len(words) < 2:
            return []
        known = (await self.services.exchange.board()).securities
        # Not those that are gone: "Sanima GIC" is the name of the company that GIC merged into.
        if not all(w in others or (w in known and known[w].status != "delisted") for w in words):
            return []
        if len(words) > MOST_SYMBOLS:
            raise Refusal("too_many_symbols", cap=MOST_SYMBOLS)
        return words

    async def call(self, tool: str, **arguments: object) -> None:
        given = as_json({name: value for name, value in arguments.items() if value is not None})
        await call_and_show(self.runner, self.services, self.caller, "command", tool, given)


@dataclass(frozen=True)
class Command:
    run: Callable[[Invocation], Awaitable[None]]
    takes_argument: bool = True
    tappable: bool = False
    """Whether a button may run it."""

    @property
    def name(self) -> str:
        return self.run.__name__.removesuffix("_")

    def claims(self, argument: str) -> bool:
        """Whether a line that begins with its bare name is this command, and not a sentence."""
        if not self.takes_argument:
            return not argument
        return "?" not in argument and _QUESTION_WORDS.isdisjoint(argument.casefold().split())
