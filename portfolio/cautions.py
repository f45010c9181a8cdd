"""What is odd about a new entry, given the rest of its account. It is said once, on recording."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from portfolio.entries import LONG_AGO, Entry, LedgerWarning
from portfolio.reconciliation.matching import Days, whole_orders
from portfolio.reconciliation.timeline import Timeline

_WILD = 10
"""Times par. It is what the usual allotment of ten units costs in all."""


def cautions(
    entry: Entry, before: Timeline, after: Timeline, days: Days, par: Decimal
) -> Iterator[LedgerWarning]:
    held = before.held_on(entry.day)
    if entry.is_trade and _sold_unsettled(after, days) > _sold_unsettled(before, days):
        yield LedgerWarning("sold_unsettled", entry.symbol)
    if entry.kind in ("bonus", "rights") and not held:
        yield LedgerWarning("nothing_held", entry.symbol, entry.day)
    if entry.kind == "bonus" and 0 < held < entry.quantity:
        yield LedgerWarning("bonus_too_large", entry.symbol, entry.quantity, held)
    if entry.kind == "dividend" and not any(
        e.movement and e.day <= entry.day for e in before.entries
    ):
        yield LedgerWarning("dividend_not_held", entry.symbol, entry.day)
    if entry.kind in ("ipo", "rights") and entry.price and entry.price >= _WILD * par:
        yield LedgerWarning("price_is_a_total", entry.symbol, entry.price, par)
    if entry.movement < 0 and after.units("added") > before.units("added"):
        yield LedgerWarning("sold_before_file", entry.symbol, entry.quantity)
    doubled = entry.movement == held and after.held_on(entry.day) == 2 * held
    if entry.undated and entry.kind == "buy" and doubled and before.stated_on > LONG_AGO:
        yield LedgerWarning("same_again", entry.symbol, held)


def possible_repeats(
    added: Sequence[Entry], stored: Sequence[Entry], days: Days
) -> list[LedgerWarning]:
    """Where a typed trade and one from a broker's text are equal, and yet both are counted.

    People type a trade with no date a day or two late, and paste its text as well.
    """
    known = _with_whole_orders(stored)
    twins = (
        old
        for new in _with_whole_orders(added)
        for old in known
        if old.is_from_a_text != new.is_from_a_text
        if (old.symbol, old.kind, old.price) == (new.symbol, new.kind, new.price)
        if old.quantity == new.quantity and _may_be_one_day(old, new, days)
    )
    return [LedgerWarning("equal_trade", e.symbol, e.quantity, e.day) for e in dict.fromkeys(twins)]


def _with_whole_orders(entries: Sequence[Entry]) -> list[Entry]:
    trades = [entry for entry in entries if entry.source == "typed" and entry.is_trade]
    return [*trades, *whole_orders(trade for trade in trades if trade.is_from_a_text)]


def _may_be_one_day(one: Entry, other: Entry, days: Days) -> bool:
    text, typed = (one, other) if one.is_from_a_text else (other, one)
    earliest = days.same_trade(typed)[0] if typed.undated else typed.day
    return earliest <= text.day <= typed.day


def _sold_unsettled(timeline: Timeline, days: Days) -> Decimal:
    """The units that were sold before they can have reached the demat account."""
    moves = sorted(
        (days.arrival(e) if e.movement > 0 else e.day, e.movement < 0, e.movement)
        for e in timeline.entries
    )
    free = early = Decimal(0)
    for _, _, units in moves:
        free += units
        early += min(-units, -free) if units < 0 and free < 0 else 0
    return early
