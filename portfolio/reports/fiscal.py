"""A fiscal year's sales and dividends, for one account."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from market.rules import Rules, in_force
from market.sambat import fiscal_year_start
from portfolio.books import Book
from portfolio.positions import Sale


@dataclass(frozen=True)
class Payout:
    """One dividend, in cash or bonus shares, and its tax."""

    symbol: str
    day: date
    cash: Decimal
    bonus_at_par: Decimal
    tax: Decimal


@dataclass(frozen=True)
class Year:
    """One account's sales and dividends in a fiscal year."""

    account: str
    sales: list[Sale]
    payouts: list[Payout]
    interest: Decimal = Decimal(0)
    """From debentures, before tax. It is not taxed as a dividend is."""


def year_name(year: int) -> str:
    """2082/83 for the fiscal year that begins in 2082."""
    return f"{year}/{(year + 1) % 100:02}"


def year_of(book: Book, year: int, rules: Rules) -> Year:
    """`year` is the Bikram Sambat year in which it begins."""
    first, beyond = fiscal_year_start(year), fiscal_year_start(year + 1)
    sales = [
        s for position in book.positions.values() for s in position.sales if first <= s.day < beyond
    ]
    payouts, interest = [], Decimal(0)
    for symbol, timeline in book.timelines.items():
        for entry in timeline.entries:
            if entry.is_interest and first <= entry.day < beyond:
                interest += entry.price or 0
            elif entry.kind in ("dividend", "bonus") and first <= entry.day < beyond:
                cash = (entry.price if entry.kind == "dividend" else None) or Decimal(0)
                bonus = entry.movement * book.positions[symbol].par
                tax = (cash + bonus) * in_force(rules.dividend_tax, entry.day).percent / 100
                payouts.append(Payout(symbol, entry.day, cash, bonus, tax))
    sales.sort(key=lambda sale: sale.day)
    return Year(book.account, sales, sorted(payouts, key=lambda payout: payout.day), interest)
