"""Trades worked backwards: from the average cost or the profit that is wanted."""

from bisect import bisect_left
from dataclasses import replace
from decimal import Decimal

from market.costs import Fill, bill, tax_on
from market.rules import Rules

_MOST_UNITS = 100_000_000
_HIGHEST_PRICE = 1_000_000


def units_for_average(
    purchase: Fill, held: int, average_cost: Decimal, target: Decimal, rules: Rules
) -> int | None:
    """The fewest units at the purchase's price that bring the average, fees included, down to the
    target. None if no order could.
    """

    def reaches(units: int) -> bool:
        paid = bill(replace(purchase, quantity=Decimal(units)), rules).settled
        return held * average_cost + paid <= target * (held + units)

    units = bisect_left(range(_MOST_UNITS + 1), True, lo=1, key=reaches)
    return units if units <= _MOST_UNITS else None


def price_for_profit(
    sale: Fill, cost: Decimal, profit: Decimal, tax_percent: Decimal, rules: Rules
) -> Decimal | None:
    """The lowest price that leaves the profit after fees and tax. None if it is past all reason."""
    tick = rules.tick_of(sale.instrument, sale.day)
    most = int(_HIGHEST_PRICE / tick)

    def reaches(ticks: int) -> bool:
        gain = bill(replace(sale, price=ticks * tick), rules).settled - cost
        return gain - tax_on(gain, tax_percent) >= profit

    ticks = bisect_left(range(most + 1), True, lo=1, key=reaches)
    return ticks * tick if ticks <= most else None
