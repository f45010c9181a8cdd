"""Reading a user's whole ledger. The tools now read only what they need."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.ext.asyncio import AsyncConnection

from market.board import Board
from portfolio import ledger
from portfolio.books import Book, open_books
from portfolio.entries import Entry
from portfolio.previews import Change
from store.database import Database
from tools.context import Personal


async def read_ledger(context: Personal) -> list[Entry]:
    async with context.database.read() as connection:
        return await ledger.read(connection, context.user)


def accounts_in(entries: Sequence[Entry]) -> list[str]:
    return sorted({entry.account for entry in entries})


async def open_book(
    database: Database, board: Board, account: str, entries: Sequence[Entry]
) -> Book:
    own = [entry for entry in entries if entry.account == account]
    return (await open_books(database, board, own)).get(account, Book(account, {}, {}))


def as_next_change(entries: Sequence[Entry], existing: Sequence[Entry]) -> list[Entry]:
    change = max((entry.change for entry in existing), default=0) + 1
    return [replace(entry, change=change) for entry in entries]


async def try_change(
    context: Personal,
    connection: AsyncConnection,
    account: str,
    add: Sequence[Entry] = (),
    without: int | None = None,
) -> Change:
    """Works the account out as it is, and as it would be. Nothing is stored."""
    entries = await ledger.read(connection, context.user)
    added, board = as_next_change(add, entries), context.exchange.last_known
    changed = [*(entry for entry in entries if entry.change != without), *added]
    async with context.database.lending(connection):
        before = await open_book(context.database, board, account, entries)
        return Change(before, await open_book(context.database, board, account, changed), added)
