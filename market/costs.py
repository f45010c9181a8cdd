"""What a trade costs, and the tax on a gain. Nothing is rounded here: bills round at the end."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from market.rules import Rules, in_force
from market.values import Instrument

_MOST_A_FUND_COSTS = 30


@dataclass(frozen=True)
class Fill:
    """A purchase or sale at one price, as needed to work out its fees."""

    side: Literal["buy", "sell"]
    quantity: Decimal
    price: Decimal
    day: date
    instrument: Instrument = "equity"
    units_that_day: Decimal | None = None
    """Of this security on this side, since the day's fills share one DP charge."""


@dataclass(frozen=True)
class Bill:
    """A trade's amount and its itemised fees."""

    amount: Decimal
    commission: Decimal
    commission_percent: Decimal
    at_the_minimum: bool
    sebon_fee: Decimal
    sebon_percent: Decimal
    dp_charge: Decimal
    settled: Decimal
    """Paid for a purchase, or received for a sale before tax."""


def instrument_at(price: Decimal | None, listed_as: Instrument | None) -> Instrument:
    """Guesses an unlisted security's kind by price: a fund's par is Rs 10, a share's 100."""
    return listed_as or ("mutual_fund" if price and price < _MOST_A_FUND_COSTS else "equity")


def bill(fill: Fill, rules: Rules) -> Bill:
    fees = in_force(rules.fees, fill.day)
    scale = {"mutual_fund": fees.mutual_fund, "debenture": fees.debenture}.get(
        fill.instrument, fees.equity
    )
    amount = fill.quantity * fill.price
    percent = scale.percents[bisect_left(scale.up_to, amount)]
    commission = max(amount * percent / 100, scale.minimum)
    sebon_fee = amount * scale.sebon_percent / 100
    dp_charge = fees.dp_charge * fill.quantity / (fill.units_that_day or fill.quantity)
    charges = commission + sebon_fee + dp_charge
    return Bill(
        amount=amount,
        commission=commission,
        commission_percent=percent,
        at_the_minimum=amount * percent / 100 < scale.minimum,
        sebon_fee=sebon_fee,
        sebon_percent=scale.sebon_percent,
        dp_charge=dp_charge,
        settled=amount + charges if fill.side == "buy" else amount - charges,
    )


def tax_percent(rules: Rules, sold_on: date, held_days: int | None) -> Decimal:
    """For an individual. A holding of unknown age is taxed as a short one."""
    tax = in_force(rules.gains_tax, sold_on)
    return tax.long_percent if (held_days or 0) > tax.short_days else tax.short_percent


def tax_on(gain: Decimal, percent: Decimal) -> Decimal:
    """The capital gains tax. A loss pays none, and does not offset other gains."""
    return max(gain, Decimal(0)) * percent / 100


def break_even(fill: Fill, cost: Decimal, rules: Rules) -> Decimal:
    """The lowest price at which selling these units brings the cost back. No gain, so no tax."""
    tick = rules.tick_of(fill.instrument, fill.day)

    def recovers(ticks: int) -> bool:
        sale = Fill("sell", fill.quantity, ticks * tick, fill.day, fill.instrument)
        return bill(sale, rules).settled >= cost

    enough = math.ceil((2 * cost + 1000) / fill.quantity / tick)
    return bisect_left(range(enough + 1), True, key=recovers) * tick


def affordable(
    budget: Decimal, price: Decimal, day: date, instrument: Instrument, rules: Rules
) -> int:
    """The most units that the budget pays for, with their fees."""
    units = int(budget / price)
    while units > 0:
        excess = bill(Fill("buy", Decimal(units), price, day, instrument), rules).settled - budget
        if excess <= 0:
            break
        units -= max(1, int(excess / price / 2))
    return max(units, 0)
