"""Seeing, taking away and deleting what is stored about oneself."""

import json

from pydantic import Field

from messaging.processes import COMPUTATION
from messaging.replies import Card, File
from messaging.words import Words
from store import personal
from store.database import Transaction
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Json, Plan, Result, as_json
from tools.runtime import log

_CALLS_SHOWN = 5
_OUTPUT_SHOWN = 500


class RecentCalls(Result):
    """The user's latest tool calls."""

    calls: list[log.Logged] = Field(exclude=True)  # or each log row would hold the ones before it

    def card(self, words: Words) -> Card:
        lines: list[str] = []
        for call in self.calls:
            output = call.output[:_OUTPUT_SHOWN] + "…" * (len(call.output) > _OUTPUT_SHOWN)
            heading = words("log.call", tool=call.tool, outcome=call.outcome, ms=call.duration_ms)
            lines += ("", heading, words.show(call.at), call.arguments, f"→ {output}")
        return Card(title=words("log.title"), lines=tuple(lines) or (words("log.empty"),))


@tool(Risk.MEDIUM, offered=False)
async def get_my_log(context: Personal) -> RecentCalls:
    """The tool calls behind the user's last answers."""
    wanted = log.Filter(user=context.user, except_tool="get_my_log")
    return RecentCalls(calls=await log.latest(context.database, wanted, _CALLS_SHOWN))


class Export(Result):
    """A file of all that is stored about the user."""

    rows: int
    content: bytes = Field(exclude=True)

    def card(self, words: Words) -> Card:
        file = File(name="nepse-mitra-export.json", content=self.content)
        return Card(lines=(words("data.exported"),), file=file)


@tool(Risk.MEDIUM, offered=False)
async def export_my_data(context: Personal) -> Export:
    """Everything that is stored about the user, as one JSON file."""
    packed = await personal.collect_packed(context.database, context.user)
    heading = {"user": context.user, "exported_at": context.now}
    rows, content = await COMPUTATION.run(_json_file, heading, packed)
    return Export(rows=rows, content=content)


def _json_file(heading: Json, packed: personal.Packed) -> tuple[int, bytes]:
    """The number of rows, and the file."""
    tables = personal.unpack(packed)
    text = json.dumps(as_json(heading | {"tables": tables}), ensure_ascii=False, indent=1)
    return sum(map(len, tables.values())), text.encode()


class Deleted(Result):
    """Confirms that the user's data was deleted."""

    deleted: bool = True

    def card(self, words: Words) -> Card:
        return Card(lines=(words("data.deleted"),))


@tool(Risk.CRITICAL)
async def delete_my_data(context: Personal) -> Plan:
    """Permanently deletes everything stored about this user: portfolio, conversations and logs.

    Use it only when the user clearly asks to delete all their data. Do not use it to remove one
    trade or to start a new conversation. It needs nothing. The user must approve it on a card.
    """

    async def apply(tx: Transaction) -> Deleted:
        await personal.erase(tx, context.user)
        context.turn.erased = True
        return Deleted()

    words = context.words
    card = Card(title=words("data.ask_delete"), lines=tuple(words("data.details").splitlines()))
    return Plan({}, card, apply)
