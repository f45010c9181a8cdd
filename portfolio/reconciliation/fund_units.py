"""Pairs what was typed of an open-ended fund with the transaction history's rows.

The history has no trades of such a fund: a purchase is an allotment there, and a redemption is
units that left. Unpaired, the same units would count twice.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from portfolio.entries import FUND_UNITS, INSTALMENT, Entry
from portfolio.reconciliation.matching import Days, match

_CREDITED_WITHIN = timedelta(days=45)
_TYPED_LATE_BY = timedelta(days=5)
_ESTIMATE_OFF_BY = Decimal("0.1")
"""An instalment's units are worked out from an earlier NAV, with no fee and no rounding."""
_MOST_TRIED = 50


def paired_with_history(
    typed: Sequence[Entry], history: Sequence[Entry], days: Days
) -> tuple[Sequence[Entry], Sequence[Entry]]:
    """The typed entries and the history, edited so that records of one event will match.

    Each such pair is given the same kind and quantity.
    """
    if not typed or not any(row.reference == FUND_UNITS for row in history):
        return typed, history
    return _as_allotments(typed, history), _as_sales(history, typed, days)


def _as_allotments(typed: Sequence[Entry], history: Sequence[Entry]) -> list[Entry]:
    """The typed entries, with each purchase that the history credits turned into an allotment.

    A credit belongs to the nearest purchase of the same units, or else of nearly the same.
    """
    entries = list(typed)
    bought = sorted((entry.day, at) for at, entry in enumerate(typed) if entry.kind == "buy")
    credits = (row for row in history if row.kind == "ipo" and row.reference == FUND_UNITS)
    for row in sorted(credits, key=lambda row: row.day):
        first = bisect_left(bought, (row.day - _CREDITED_WITHIN, 0))
        beyond = bisect_right(bought, (row.day + _TYPED_LATE_BY, len(typed)))
        near = bought[max(first, beyond - _MOST_TRIED) : beyond]
        fitting = [
            (entries[at].quantity == row.quantity, -abs(row.day - day), at)
            for day, at in near
            if entries[at].kind == "buy" and _could_be(entries[at], row)
        ]
        if fitting:
            at = max(fitting)[-1]
            entries[at] = replace(entries[at], kind="ipo", quantity=row.quantity)
    return entries


def _could_be(bought: Entry, row: Entry) -> bool:
    leeway = row.quantity * _ESTIMATE_OFF_BY if bought.reference == INSTALMENT else 0
    return abs(bought.quantity - row.quantity) <= leeway


def _as_sales(history: Sequence[Entry], typed: Sequence[Entry], days: Days) -> list[Entry]:
    sales = [replace(row, kind="sell") if row.kind == "removed" else row for row in history]
    found, _ = match(sales, [entry for entry in typed if entry.kind == "sell"], days.leading_to)
    return [
        sale if paired else row for row, sale, paired in zip(history, sales, found, strict=True)
    ]
