"""What is odd about a new entry, given the rest of its account. It is said once, on recording."""

from collections.abc import Iterator
from decimal import Decimal

from portfolio.entries import LONG_AGO, Doubt, Entry
from portfolio.matching import Days
from portfolio.story import Story


def cautions(entry: Entry, before: Story, after: Story, days: Days) -> Iterator[Doubt]:
    held = before.held_on(entry.day)
    if entry.is_trade and _sold_unsettled(after, days) > _sold_unsettled(before, days):
        yield Doubt("sold_unsettled", entry.symbol)
    if entry.kind in ("bonus", "rights") and not held:
        yield Doubt("nothing_held", entry.symbol, entry.day)
    if entry.movement < 0 and after.units("added") > before.units("added"):
        yield Doubt("sold_before_file", entry.symbol, entry.quantity)
    doubled = entry.movement == held and after.held_on(entry.day) == 2 * held
    if entry.undated and entry.kind == "buy" and doubled and before.stated_on > LONG_AGO:
        yield Doubt("same_again", entry.symbol, held)


def _sold_unsettled(story: Story, days: Days) -> Decimal:
    """The units that were sold before they can have reached the demat account."""
    moves = sorted(
        (days.arrival(e) if e.movement > 0 else e.day, e.movement < 0, e.movement)
        for e in story.entries
    )
    free = early = Decimal(0)
    for _, _, units in moves:
        free += units
        early += min(-units, -free) if units < 0 and free < 0 else 0
    return early
