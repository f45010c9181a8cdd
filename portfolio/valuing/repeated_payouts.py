"""Notices a dividend or a bonus that is typed although the ledger already has it."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from market.companies.announcements import Dividend
from portfolio.books import Reference
from portfolio.entries import LONG_AGO, Entry, LedgerWarning
from portfolio.rows import Row, entries_that_count
from portfolio.valuing.entitlements import earnings_of

_TYPED_WITHIN = timedelta(days=2 * 365)
"""It is recorded at its book close, and may be typed again when it arrives, which can be late."""


def repeated_payout(
    rows: Sequence[Row],
    reference: Reference,
    declared: Sequence[Dividend],
    typed: Entry,
    today: date,
) -> list[LedgerWarning]:
    """Names the latest equal entry, unless a book close that is not recorded gave as much too."""
    entries, symbol = entries_that_count(rows), typed.symbol
    own = [entry for entry in entries if entry.source == "typed" and entry.symbol == symbol]
    equal = [
        entry
        for entry in own
        if entry.kind == typed.kind and abs(_size(entry) - _size(typed)) < 1
        if abs(entry.day - typed.day) <= _TYPED_WITHIN
    ]
    if not equal:
        return []
    book, calendar = reference.book(typed.account, entries), reference.board.calendar
    timeline, par = book.timeline(symbol), book.positions[symbol].par
    told_on = max((entry.day for entry in own if entry.kind == "holding"), default=LONG_AGO)
    for due in earnings_of(timeline, declared, par, calendar, today, told_on).expected:
        if abs((due.cash if typed.kind == "dividend" else due.bonus_units) - _size(typed)) < 1:
            return []
    latest = max(equal, key=lambda entry: entry.day)
    return [LedgerWarning(f"equal_{typed.kind}", symbol, _size(latest), latest.day)]


def _size(entry: Entry) -> Decimal:
    return (entry.price or Decimal(0)) if entry.kind == "dividend" else entry.quantity
