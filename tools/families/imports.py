"""Importing a MeroShare or TMS export that code has already read."""

import asyncio
import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.replies import Card
from messaging.words import Phrase, Words
from portfolio import ledger
from portfolio.books import gathered
from portfolio.entries import UNREAD_SYMBOL, Entry, Kind, Source
from portfolio.imports.exports import Skipped, read_export
from portfolio.imports.sheets import MAX_ROWS, Unreadable
from portfolio.statements import adds_nothing
from store.database import Transaction
from tools.accounts import Change, choose_account, doubt_lines, try_change
from tools.arguments import Account
from tools.context import Personal
from tools.definition import Risk, tool
from tools.results import Json, Plan, PublicRefusal, Refusal, Result

_SHOWN = 15

Row = tuple[str, Kind, dt.date, Decimal, Decimal | None, Decimal | None, str]


async def arguments_for(content: bytes, today: dt.date) -> Json:
    """All that is kept of a file. Names, codes and account numbers are never read out of it."""
    try:
        export = await asyncio.to_thread(read_export, content, today)
    except Unreadable as problem:
        raise PublicRefusal(problem.code, None, **problem.values) from problem
    rows = [
        (e.symbol, e.kind, e.day, e.quantity, e.price, e.balance, e.reference)
        for e in export.entries
    ]
    return {"source": export.source, "rows": rows, "skipped": export.skipped}


class Imported(Result):
    account: str
    rows: int

    def card(self, words: Words) -> Card:
        return Card(lines=(words("import.done", account=self.account),))


@tool(Risk.HIGH, offered=False, always_asks=True)
async def import_file(
    context: Personal,
    source: Source,
    rows: Annotated[list[Row], Field(min_length=1, max_length=MAX_ROWS)],
    skipped: list[Skipped],
    account: Account | None = None,
) -> Plan:
    """Adds an export's rows to one of the user's accounts."""
    name, words = await choose_account(context, account), context.words
    entries = [Entry(*row, source=source, account=name) for row in rows]

    async def check(connection: AsyncConnection) -> None:
        own = [
            entry for entry in await ledger.read(connection, context.user) if entry.account == name
        ]
        if adds_nothing(entries, own):
            raise Refusal("already_imported", account=name)

    async def apply(tx: Transaction) -> Imported:
        added = ledger.as_next_change(entries, await ledger.read(tx, context.user))
        await ledger.add(tx, context.user, added, context.now)
        return Imported(account=name, rows=len(rows))

    async with context.database.read() as connection:
        change = await try_change(context, connection, name, entries)
    moved = list(_differences(words, change))
    listed = context.exchange.last_known.securities
    unlisted = sorted(
        {e.symbol for e in entries if listed and e.symbol not in listed} - {UNREAD_SYMBOL}
    )
    lines = [
        words("import.into", export=Phrase(f"exports.{source}"), count=len(rows), account=name),
        "",
        *(_first(words, moved) or [words("import.no_change")]),
        *doubt_lines(words, gathered(change.after.doubts)),
        *([words("import.unlisted", symbols=unlisted[:_SHOWN])] if unlisted else ()),
        *_first(words, [words("import.skipped", **row._asdict()) for row in skipped]),
    ]
    arguments = {"source": source, "rows": rows, "skipped": skipped, "account": name}
    return Plan(arguments, Card(title=words("import.ask"), lines=tuple(lines)), apply, check)


def _first(words: Words, lines: list[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return [*lines[:_SHOWN], words("common.and_more", count=more)] if more > 0 else lines


def _differences(words: Words, change: Change) -> Iterator[str]:
    for symbol in sorted({*change.before.positions, *change.after.positions}):
        old, new = (book.positions.get(symbol) for book in (change.before, change.after))
        before, after = change.before.held(symbol), change.after.held(symbol)
        wacc = new.wacc if new else None
        if before != after or (old.wacc if old else None) != wacc:
            units = " → ".join(dict.fromkeys(map(words.units, (before, after))))
            yield (
                words("import.line", symbol=symbol, units=units, wacc=wacc)
                if after
                else f"{symbol}: {units}"
            )
