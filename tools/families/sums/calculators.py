"""What a trade costs or brings, from figures that the user gives. It reads nothing of theirs."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field

from market import costs, facts
from market.costs import Bill, Fill
from market.rules import Rules, in_force
from market.values import four_places, two_places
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
)
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.sums.pricing import PricedSum, pricing_of, units_to_trade
from tools.results import PublicRefusal

_NEAR_THE_BOUNDARY = 5


class TradeSum(PricedSum):
    """An itemised trade. One of a bare amount has no quantity and no price."""

    side: Side
    quantity: Annotated[int | None, facts.units("quantity")]
    price: Annotated[Decimal | None, facts.money("trade_price")]
    rates_of: dt.date
    amount: Annotated[Decimal, facts.money("value")]
    commission: Annotated[Decimal, facts.charge("commission")]
    commission_percent: Annotated[Decimal, facts.percent("commission")]
    commission_is_the_minimum: bool
    sebon_fee: Annotated[Decimal, facts.charge("sebon_fee")]
    sebon_percent: Annotated[Decimal, facts.percent("sebon_fee")]
    dp_charge: Annotated[Decimal, facts.money("dp_charge")]
    total_fees: Annotated[Decimal | None, facts.money("fees")] = None
    taxable_gain: Annotated[Decimal | None, facts.money("taxable_gain", "signed")] = None
    tax_percent: Annotated[Decimal | None, facts.percent("tax")] = None
    tax: Annotated[Decimal | None, facts.charge("tax")] = None
    net_amount: Annotated[Decimal, facts.money("net")]
    profit_after_tax: Annotated[Decimal | None, facts.money("gain", "signed")] = None
    profit_after_tax_percent: Annotated[Decimal | None, facts.percent("gain", "signed")] = None
    short_term_tax: Annotated[Decimal | None, facts.money("tax")] = None
    long_term_tax: Annotated[Decimal | None, facts.money("tax")] = None
    tax_saved_if_long_term: Annotated[Decimal | None, facts.money("tax")] = None
    cost_per_unit: Annotated[Decimal | None, facts.money("cost")] = None
    break_even_price: Annotated[Decimal | None, facts.money("break_even")] = None
    budget_left: Annotated[Decimal | None, facts.money("net")] = None
    warnings: list[str]

    def card(self, words: Words) -> Card:
        commission = "minimum" if self.commission_is_the_minimum else "commission"
        lines = [
            *([words("bill.at_the_latest", symbol=self.symbol)] if self.dated else []),
            words("trade.units_at", quantity=self.quantity, price=self.price, amount=self.amount)
            if self.quantity
            else words("bill.worth", amount=self.amount),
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
            footer=(words("bill.rates_of", day=self.rates_of), *footer(words, self.dated)),
        )


@tool(Risk.LOW, derives=True)
async def calculate_trade(
    context: Public,
    side: Side,
    price: Price | None = None,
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
    amount: Annotated[
        Amount | None, Field(description="Instead of price and quantity: the trade's worth")
    ] = None,
) -> TradeSum:
    """An itemised purchase or sale: commission, SEBON fee, DP charge, tax, net and break-even.

    Use it for what a trade would cost or bring, why less was received, how many units a sum buys,
    and the tax saved by holding for over a year. Do not use it to record a trade, or for what the
    user's own holding would net, which get_portfolio gives. It needs the side, and a quantity or a
    budget with a price; with a symbol and no price it uses the latest, so do not look that up
    first. For the fees alone, give just an amount. A sale's tax also needs average_cost and
    held_days. It covers any date since July 2016. Pass on its warnings.
    """
    rules, day, words = context.exchange.rules, date or context.today, context.words
    if day < rules.fees[0].since:
        raise PublicRefusal("before_the_rates", day=rules.fees[0].since)
    if amount and (price or quantity or budget or average_cost):
        problem = "amount: give it without price, quantity, budget and average_cost"
        raise PublicRefusal("bad_arguments", problem=problem)
    if not (price or amount) and day != context.today:
        raise PublicRefusal("bad_arguments", problem="price: needed for a day other than today")
    pricing = await pricing_of(context, symbol, price, instrument)
    kind = pricing.instrument
    if amount:
        bill = costs.bill(Fill(side, Decimal(1), amount, day, kind), rules)
        return TradeSum(
            symbol=pricing.symbol,
            side=side,
            quantity=None,
            price=None,
            rates_of=day,
            warnings=[words("bill.before_tax")] if side == "sell" else [],
            **_itemised(bill),
        )

    price = pricing.required_price()
    quantity = units_to_trade(context, side, quantity, budget, price, kind, day=day)

    fill = Fill(side, Decimal(quantity), price, day, kind)
    bill, warnings = costs.bill(fill, rules), []
    figures: dict[str, Decimal] = {}
    cost = bill.settled if side == "buy" else average_cost and average_cost * quantity
    if cost:
        figures["break_even_price"] = costs.break_even(fill, cost, rules)
    if side == "buy":
        figures |= {"budget_left": budget - bill.settled} if budget else {}
        if quantity < (lot := in_force(rules.lot, day).of(kind)):
            warnings = [words("bill.under_the_lot", lot=lot)]
    elif cost:
        figures |= _after_tax(bill, cost, rules, day, held_days, institution=institution)
        if figures["tax"] and not institution:
            warnings = tax_warnings(words, rules, day, held_days)
    else:
        warnings = [words("bill.before_tax")]
    return TradeSum(
        symbol=pricing.symbol,
        dated=pricing.dated,
        side=side,
        quantity=quantity,
        price=price,
        rates_of=day,
        cost_per_unit=four_places(bill.settled / quantity) if side == "buy" else None,
        warnings=warnings,
        **_itemised(bill) | {name: two_places(value) for name, value in figures.items()},
    )


def _itemised(bill: Bill) -> dict[str, Any]:
    return {
        "amount": two_places(bill.amount),
        "commission": two_places(bill.commission),
        "commission_percent": bill.commission_percent,
        "commission_is_the_minimum": bill.at_the_minimum,
        "sebon_fee": two_places(bill.sebon_fee),
        "sebon_percent": bill.sebon_percent,
        "dp_charge": two_places(bill.dp_charge),
        "total_fees": two_places(abs(bill.settled - bill.amount)),
        "net_amount": two_places(bill.settled),
    }


def _after_tax(
    sale: Bill,
    cost: Decimal,
    rules: Rules,
    day: dt.date,
    held_days: int | None,
    *,
    institution: bool,
) -> dict[str, Decimal]:
    gain, law = sale.settled - cost, in_force(rules.gains_tax, day)
    percent = law.institution_percent if institution else costs.tax_percent(rules, day, held_days)
    tax = costs.tax_on(gain, percent)
    figures = {
        "taxable_gain": gain,
        "tax_percent": percent,
        "tax": tax,
        "net_amount": sale.settled - tax,
        "profit_after_tax": gain - tax,
        "profit_after_tax_percent": 100 * (gain - tax) / cost,
    }
    if institution:
        return figures
    short, long = (two_places(costs.tax_on(gain, p)) for p in (law.short_percent, law.long_percent))
    by_term = {"short_term_tax": short, "long_term_tax": long}
    return figures | by_term | {"tax_saved_if_long_term": short - long}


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
