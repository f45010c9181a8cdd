"""Short messages that refer to the answer before them, such as "ani EBL?" and "chart"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import bindparam, select

from agent.everyday.terms import Term
from messaging.events import Conversation
from store.tables import notes
from tools.context import Services
from tools.definition import Tool
from tools.results import Json

_REMEMBERED = timedelta(hours=1)
_MOST_TERMS = 3
_ASKS_AGAIN = frozenset(["and", "also", "too"])
_SAYS_NO_MORE = _ASKS_AGAIN | {"name", "of", "for", "filler", "question", "it"}
_OF_ONE_SECURITY = frozenset(["price", "average_cost", "purchase_price", "compare_with"])
_NEWEST = (
    select(notes.c.note, notes.c.at)
    .where(notes.c.conversation == bindparam("key"))
    .order_by(notes.c.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class LastCall:
    """The tool call about one security with which code last answered in a conversation."""

    tool: str
    arguments: Json
    symbol: str

    def can_be_repeated(self, tools: Mapping[str, Tool]) -> bool:
        """Whether it suits another security: it only reads, and has no figure of this one's."""
        reads = self.tool in tools and not tools[self.tool].risk.writes
        return reads and _OF_ONE_SECURITY.isdisjoint(self.arguments)


async def last_call(services: Services, conversation: Conversation) -> LastCall | None:
    """None once the model has answered since, because its notes are then removed."""
    for row in await services.database.rows(_NEWEST, key=conversation.key):
        arguments = row.note.get("with", {})
        if "command_ran" in row.note and services.clock() - row.at < _REMEMBERED:
            symbol = arguments.get("symbol")
            return LastCall(row.note["command_ran"], arguments, symbol) if symbol else None
    return None


def leans_on_the_last(terms: Sequence[Term]) -> bool:
    """Whether it may be about the last company: it names none, and is short or says "it"."""
    said = {concept for term in terms for concept in term.concepts}
    short = sum(not term.concepts <= _SAYS_NO_MORE for term in terms) <= _MOST_TERMS
    return not said & {"name", "nepse", "which"} and (short or "it" in said)


def asks_the_same(terms: Sequence[Term]) -> str:
    """The company in "and EBL?". Empty for any other kind of message."""
    named = [term.value for term in terms if "name" in term.concepts]
    nothing_else = all(term.concepts & _SAYS_NO_MORE for term in terms)
    again = any(term.concepts & _ASKS_AGAIN for term in terms)
    return named[0] if len(named) == 1 and nothing_else and again else ""
