"""What one account's holding of one security is worth today."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from market.companies.announcements import Dividend
from market.costs import Fill
from market.rules import Rules, in_force
from market.values import Bar
from portfolio.entries import LONG_AGO
from portfolio.positions import Position
from portfolio.reconciliation.timeline import Timeline
from portfolio.valuing.bonuses import Bonuses, bonuses_due


def known_total(amounts: Iterable[Decimal | None]) -> Decimal | None:
    """None if any part is unknown."""
    parts = list(amounts)
    return None if None in parts else sum(filter(None, parts), Decimal(0))


@dataclass(frozen=True)
class Valued:
    """A position at the latest price. The amounts are None if there is no such price."""

    position: Position
    bonuses: Bonuses
    value: Decimal | None
    pending_value: Decimal | None
    days_gain: Decimal | None
    sale_nets: Decimal | None
    next_long_term: date | None

    @property
    def value_of_unknown_cost(self) -> Decimal | None:
        """With those units' share of the pending bonus."""
        if self.value is None or self.pending_value is None:
            return None
        held, known = self.position.quantity, self.position.known_part
        worth = self.value + self.pending_value
        if known is None:
            return worth
        return worth * (held - known.quantity) / held if held else Decimal(0)


def value(
    position: Position,
    timeline: Timeline,
    bar: Bar | None,
    dividends: Sequence[Dividend],
    rules: Rules,
    today: date,
) -> Valued:
    bonuses = bonuses_due(timeline, dividends, min(bar.day, today) if bar else today, today)
    long_after = timedelta(days=in_force(rules.gains_tax, today).short_days + 1)
    turning = (lot.since + long_after for lot in position.lots if lot.since)
    next_long_term = min((day for day in turning if day > today), default=None)
    if bar is None:
        return Valued(position, bonuses, None, None, None, None, next_long_term)

    sale_nets: Decimal | None = Decimal(0)
    if position.quantity:
        sale = position.sale(
            Fill("sell", position.quantity, bar.close, today, position.instrument), rules
        )
        sale_nets = None if sale.proceeds is None or sale.tax is None else sale.proceeds - sale.tax
    return Valued(
        position,
        bonuses,
        position.quantity * bar.close,
        bonuses.pending * bar.close,
        _days_gain(position.quantity + bonuses.pending, timeline, bar),
        sale_nets,
        next_long_term,
    )


def _days_gain(units: Decimal, timeline: Timeline, bar: Bar) -> Decimal | None:
    """Units bought on the day gain from what was paid, and those bought after it gain nothing."""
    if bar.change is None:
        return None
    gain = Decimal(0)
    for entry in reversed(timeline.entries):
        is_new = entry.day >= bar.day and entry.credited != LONG_AGO
        if entry.kind == "buy" and entry.price and is_new:
            bought = min(entry.quantity, units)
            gain += bought * (bar.close - entry.price) if entry.day == bar.day else 0
            units -= bought
    return gain + units * bar.change
