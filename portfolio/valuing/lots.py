"""One security across a user's accounts: who has it, in which lots, and how it came and went."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from portfolio.books import Reference, books_in
from portfolio.entries import Entry
from portfolio.positions import Lot, Position
from portfolio.rows import Row


@dataclass(frozen=True)
class Owned:
    """What one account holds of the security."""

    account: str
    quantity: Decimal
    wacc: Decimal | None
    lots: list[Lot]
    """In the order in which a sale would take them. One day's units are one lot."""


@dataclass(frozen=True)
class HoldersAndEntries:
    """The accounts that hold a security, and its latest entries, newest first."""

    owners: list[Owned]
    latest: list[Entry]


def holders_and_entries(
    rows: Sequence[Row], reference: Reference, symbol: str, most_entries: int
) -> HoldersAndEntries:
    books = books_in(rows, reference)
    entries = [
        replace(entry, account=book.account)
        for book in books
        for entry in book.timeline(symbol).entries
        if entry.movement or entry.kind == "dividend"
    ]
    entries.sort(key=lambda entry: entry.day)
    owners = [_owned(book.account, book.positions[symbol]) for book in books if book.held(symbol)]
    return HoldersAndEntries(owners, entries[::-1][:most_entries])


def _owned(account: str, position: Position) -> Owned:
    by_day: defaultdict[date | None, Decimal] = defaultdict(Decimal)
    for lot in position.lots:
        by_day[lot.since] += lot.quantity
    lots = [Lot(quantity, since) for since, quantity in by_day.items()]
    return Owned(account, position.quantity, position.wacc, lots)
