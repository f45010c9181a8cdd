"""What a trade costs or brings, from figures that the user gives. It reads nothing of theirs."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from market import costs
from market.costs import Fill
from market.figures import four_places, two_places
from market.rules import Rules, in_force
from messaging.replies import Card
from messaging.words import Words
from tools.arguments import (
    Amount,
    Day,
    HeldDays,
    Price,
    Quantity,
    Side,
    Symbol,
    find_security,
)
from tools.context import Public
from tools.definition import Risk, tool
from tools.results import PublicRefusal, Result

_NEAR_THE_BOUNDARY = 5


class TradeSum(Result):
    side: Side
    quantity: int
    price: Decimal
    rates_of: dt.date
    amount: Decimal
    commission: Decimal
    commission_percent: Decimal
    commission_is_the_minimum: bool
    sebon_fee: Decimal
    sebon_percent: Decimal
    dp_charge: Decimal
    taxable_gain: Decimal | None = None
    tax_percent: Decimal | None = None
    tax: Decimal | None = None
    net_amount: Decimal
    profit_after_tax: Decimal | None = None
    cost_per_unit: Decimal | None = None
    break_even_price: Decimal | None = None
    budget_left: Decimal | None = None
    warnings: list[str]

    def card(self, words: Words) -> Card:
        commission = "minimum" if self.commission_is_the_minimum else "commission"
        lines = [
            words("trade.units_at", quantity=self.quantity, price=self.price, amount=self.amount),
            words(
                f"bill.{commission}",
                rate=words.rate(self.commission_percent),
                amount=self.commission,
            ),
            words("bill.sebon", rate=words.rate(self.sebon_percent), amount=self.sebon_fee),
            words("bill.dp", amount=self.dp_charge),
        ]
        if self.taxable_gain is not None and self.taxable_gain < 0:
            lines.append(words("bill.no_tax", loss=-self.taxable_gain))
        elif self.tax is not None:
            rate = words.rate(self.tax_percent)
            lines.append(words("bill.tax", rate=rate, gain=self.taxable_gain, amount=self.tax))
        extras = ("profit_after_tax", "cost_per_unit", "break_even_price", "budget_left")
        lines += (
            words(f"bill.{n}", amount=getattr(self, n))
            for n in extras
            if getattr(self, n) is not None
        )
        return Card(
            title=words(f"bill.{self.side}", amount=self.net_amount),
            lines=(*lines, *self.warnings),
            footer=(words("bill.rates_of", day=self.rates_of),),
        )


@tool(Risk.LOW, derives=True)
async def calculate_trade(
    context: Public,
    side: Side,
    price: Price,
    quantity: Quantity | None = None,
    budget: Annotated[
        Amount | None, Field(description="Instead of quantity: rupees to spend")
    ] = None,
    symbol: Symbol | None = None,
    instrument: Literal["equity", "mutual_fund", "debenture"] | None = None,
    date: Day | None = None,
    average_cost: Annotated[Price | None, Field(description="The WACC, for a sale's tax")] = None,
    held_days: HeldDays | None = None,
    institution: bool = False,
) -> TradeSum:
    """An itemised purchase or sale: commission, SEBON fee, DP charge, tax, net and break-even.

    Use it for what a trade would cost or bring, why less was received, and how many units a sum
    buys. Do not use it to record a trade, or for what the user's own holding would net, which
    get_portfolio gives. It needs the side, the price, and a quantity or a budget; a sale's tax also
    needs average_cost and held_days. It covers any date since July 2016. Pass on its warnings.
    """
    rules, day = context.exchange.rules, date or context.today
    if day < rules.fees[0].since:
        raise PublicRefusal("before_the_rates", day=rules.fees[0].since)
    listed = None
    if symbol and not instrument and (await context.exchange.board()).securities:
        listed = costs.instrument_at(price, (await find_security(context, symbol)).instrument)
    kind = instrument or listed or "equity"
    if quantity is None and budget and side == "buy":
        quantity = costs.affordable(budget, price, day, kind, rules)
        if not quantity:
            raise PublicRefusal("budget_too_small", budget=budget, price=price)
    if quantity is None:
        raise PublicRefusal("bad_arguments", problem="quantity: Field required")

    fill = Fill(side, Decimal(quantity), price, day, kind)
    bill, warnings = costs.bill(fill, rules), []
    figures: dict[str, Decimal] = {"net_amount": bill.settled}
    cost = bill.settled if side == "buy" else average_cost and average_cost * quantity
    if cost:
        figures["break_even_price"] = costs.break_even(fill, cost, rules)
    if side == "buy":
        figures |= {"budget_left": budget - bill.settled} if budget else {}
        if quantity < (lot := in_force(rules.lot, day).of(kind)):
            warnings = [context.words("bill.under_the_lot", lot=lot)]
    elif cost:
        gain, law = bill.settled - cost, in_force(rules.gains_tax, day)
        percent = (
            law.institution_percent if institution else costs.tax_percent(rules, day, held_days)
        )
        tax = costs.tax_on(gain, percent)
        figures = figures | {"taxable_gain": gain, "tax_percent": percent, "tax": tax}
        figures |= {"net_amount": bill.settled - tax, "profit_after_tax": gain - tax}
        warnings = (
            tax_warnings(context.words, rules, day, held_days) if tax and not institution else []
        )
    else:
        warnings = [context.words("bill.before_tax")]
    parts = {
        name: getattr(bill, name) for name in ("amount", "commission", "sebon_fee", "dp_charge")
    }
    return TradeSum(
        side=side,
        quantity=quantity,
        price=price,
        rates_of=day,
        commission_percent=bill.commission_percent,
        commission_is_the_minimum=bill.at_the_minimum,
        sebon_percent=bill.sebon_percent,
        cost_per_unit=four_places(bill.settled / quantity) if side == "buy" else None,
        warnings=warnings,
        **{name: two_places(value) for name, value in (parts | figures).items()},
    )


def tax_warnings(words: Words, rules: Rules, day: dt.date, held_days: int | None) -> list[str]:
    law, warnings = in_force(rules.gains_tax, day), []
    if not law.confirmed:
        short, long = words.rate(law.short_percent), words.rate(law.long_percent)
        warnings.append(words("bill.unconfirmed", short=short, long=long, day=law.since))
    if law.short_percent != law.long_percent:
        if held_days is None:
            warnings.append(
                words("bill.age_unknown", days=law.short_days, long=words.rate(law.long_percent))
            )
        elif abs(held_days - law.short_days) <= _NEAR_THE_BOUNDARY:
            warnings.append(words("bill.near_boundary", days=law.short_days))
    return warnings
