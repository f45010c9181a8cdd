"""Finds the dividend before tax that an amount on a bank statement stands for."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

from market.companies.announcements import Dividend
from market.rules import in_force
from market.values import two_places
from portfolio.books import Reference
from portfolio.entries import Entry
from portfolio.rows import Row, entries_that_count
from portfolio.valuing.entitlements import book_closes

_PAID_WITHIN = timedelta(days=2 * 365)
"""Older dividends would only add matches by chance."""


def declared_before_tax(
    rows: Sequence[Row], reference: Reference, declared: Sequence[Dividend], typed: Entry
) -> Decimal | None:
    """The declared dividend that leaves the typed amount after tax, to within a rupee.

    None if there is none, or if the amount is itself a declared dividend before tax.
    """
    book, symbol = reference.book(typed.account, entries_that_count(rows)), typed.symbol
    if symbol not in book.positions or typed.price is None:
        return None
    found, rates = None, reference.board.calendar.rules.dividend_tax
    for day, dividend, _ in book_closes(declared, book.positions[symbol].par):
        if abs(day - typed.day) > _PAID_WITHIN:
            continue
        percent = in_force(rates, day).percent
        for units in (book.held(symbol), book.timeline(symbol).held_on(day - timedelta(days=1))):
            cash = dividend.cash(units)
            if abs(cash - typed.price) < 1:
                return None
            # A company may take the tax on its bonus shares out of the cash too.
            taxes = (cash * percent / 100, dividend.tax(units, percent))
            if cash and any(abs(cash - tax - typed.price) < 1 for tax in taxes):
                found = two_places(cash)
    return found
