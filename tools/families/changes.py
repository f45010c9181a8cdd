"""Looking back over what was recorded or imported, and taking some of it back."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.replies import Card
from messaging.words import Phrase, Words
from portfolio import ledger
from portfolio.entries import Entry
from store.database import Transaction
from tools.accounts import read_ledger, try_change
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.trades import describe
from tools.results import Plan, PublicRefusal, Refusal, Result

_LISTED = 15


def _changes(words: Words, entries: Sequence[Entry]) -> dict[int, str]:
    described = {}
    for number, grouped in groupby(entries, key=lambda entry: entry.change):
        rows = list(grouped)
        if rows[0].source == "typed":
            what = words.show([describe(words, row) for row in rows])
        else:
            what = words("entry.file", export=Phrase(f"exports.{rows[0].source}"), count=len(rows))
        described[number] = f"{what} [{rows[0].account}]"
    return described


class Changes(Result):
    changes: dict[int, str]

    def card(self, words: Words) -> Card:
        lines = [f"{number}. {what}" for number, what in self.changes.items()]
        return Card(title=words("undo.title"), lines=(*lines, "", words("undo.how")))


@tool(Risk.MEDIUM, offered=False)
async def list_changes(
    context: Personal, containing: Annotated[str, Field(max_length=80)] = ""
) -> Changes:
    """The latest things that the user recorded or imported."""
    everything = _changes(context.words, await read_ledger(context))
    found = [item for item in everything.items() if containing.casefold() in item[1].casefold()]
    if not found:
        raise Refusal("nothing_recorded")
    return Changes(changes=dict(found[-_LISTED:]))


class Undone(Result):
    undone: str

    def card(self, words: Words) -> Card:
        return Card(lines=(words("undo.done"),))


@tool(Risk.HIGH, offered=False, always_asks=True)
async def undo_change(
    context: Personal,
    number: Annotated[int, Field(ge=1, le=10**9)] | None = None,
    shown_as: str | None = None,
) -> Plan:
    """Takes back one entry or one imported file; by default, the last."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    entries = await read_ledger(context)
    number = number or max((entry.change for entry in entries), default=0)
    own = [entry for entry in entries if entry.change == number]
    if not own:
        raise Refusal("nothing_recorded")
    # Part of the arguments, so that a card cannot undo a later change that was given its number.
    what = _changes(Words(), own)[number]

    async def check(connection: AsyncConnection) -> None:
        if over := (
            await try_change(context, connection, own[0].account, without=number)
        ).oversold():
            raise Refusal(
                "undo_would_oversell", symbol=over[0], quantity=context.words.units(over[1])
            )

    async def apply(tx: Transaction) -> Undone:
        await ledger.remove(tx, context.user, number)
        return Undone(undone=what)

    card = Card(title=context.words("undo.ask"), lines=(_changes(context.words, own)[number],))
    return Plan({"number": number, "shown_as": what}, card, apply, check)
