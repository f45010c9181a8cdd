"""Renames an account, or merges it into another."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from sqlalchemy import update

from portfolio import ipo_applications, ledger, sips
from portfolio.books import Reference, books_in
from portfolio.rows import Edit, Row
from store import tables
from store.database import Transaction


async def move(tx: Transaction, user: str, old: str, new: str, now: datetime) -> None:
    """Each row keeps its change's number, so it can still be undone."""
    column = tables.ledger.c
    own = (column.user_id == user, column.account == old)
    await tx.execute(update(tables.ledger).where(*own).values(account=new))
    await ipo_applications.follow_account(tx, user, old, new)
    await sips.follow_account(tx, user, old, new)
    await ledger.write(tx, user, Edit(change=0), now)  # no rows: it only marks a new version


def units_held(rows: Sequence[Row], reference: Reference) -> dict[str, dict[str, Decimal]]:
    """By account, and then by symbol."""
    return {
        book.account: {symbol: book.held(symbol) for symbol in book.positions if book.held(symbol)}
        for book in books_in(rows, reference)
    }


def recounted(
    rows: Sequence[Row], reference: Reference, into: str
) -> dict[str, tuple[Decimal, Decimal]]:
    """The units before and after, of each security whose total differs once the rows are merged."""
    before: defaultdict[str, Decimal] = defaultdict(Decimal)
    for held in units_held(rows, reference).values():
        for symbol, quantity in held.items():
            before[symbol] += quantity
    merged: list[Row] = [(*row[:8], into, *row[9:]) for row in sorted(rows, key=lambda r: r[12])]
    after = units_held(merged, reference).get(into, {})
    totals = {s: (before[s], after.get(s, Decimal(0))) for s in sorted({*before, *after})}
    return {symbol: pair for symbol, pair in totals.items() if pair[0] != pair[1]}
