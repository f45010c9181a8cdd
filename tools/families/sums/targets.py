"""Averaging down, and the selling price that gives a profit."""

from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from market import costs, facts, targets
from market.costs import Fill
from market.rules import in_force
from market.values import percent_change, two_places
from messaging.replies import Card
from messaging.words import Words
from tools.arguments import Amount, Gain, HeldDays, Price, Quantity, Symbol
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.sums.calculators import tax_warnings
from tools.families.sums.pricing import PricedSum, pricing_of, units_to_trade
from tools.results import PublicRefusal


class AverageSum(PricedSum):
    """A holding's average cost after a further purchase."""

    held_quantity: Annotated[int, facts.units("quantity")]
    average_cost: Annotated[Decimal, facts.money("cost")]
    quantity: Annotated[int, facts.units("quantity")]
    price: Annotated[Decimal, facts.money("trade_price")]
    amount: Annotated[Decimal, facts.money("value")]
    total_fees: Annotated[Decimal, facts.money("fees")]
    net_amount: Annotated[Decimal, facts.money("net")]
    """What the purchase costs, with its fees."""
    new_quantity: Annotated[int, facts.units("quantity")]
    new_total_cost: Annotated[Decimal, facts.money("invested")]
    new_average_cost: Annotated[Decimal, facts.money("cost")]
    new_average_before_fees: Annotated[Decimal, facts.money("cost")]
    average_cost_change: Annotated[Decimal, facts.money("cost", "signed")]
    break_even_price: Annotated[Decimal, facts.money("break_even")]
    warnings: list[str]

    def card(self, words: Words) -> Card:
        lines = (
            *([words("bill.at_the_latest", symbol=self.symbol)] if self.dated else []),
            words("average.before", quantity=self.held_quantity, wacc=self.average_cost),
            words("average.buy", quantity=self.quantity, price=self.price),
            words("average.pay", amount=self.net_amount, fees=self.total_fees),
            words("average.after", quantity=self.new_quantity, amount=self.new_total_cost),
            words("bill.break_even_price", amount=self.break_even_price),
        )
        return Card(
            title=words("average.title", wacc=self.new_average_cost),
            lines=(*lines, *self.warnings),
            footer=footer(words, self.dated),
        )


@tool(Risk.LOW, derives=True)
async def calculate_average(
    context: Public,
    held_quantity: Quantity,
    average_cost: Annotated[Price, Field(description="The WACC of the units held")],
    quantity: Annotated[Quantity | None, Field(description="Units to buy")] = None,
    budget: Annotated[Amount | None, Field(description="Rupees to spend")] = None,
    target_average: Annotated[Price | None, Field(description="The lower WACC wanted")] = None,
    price: Price | None = None,
    symbol: Symbol | None = None,
) -> AverageSum:
    """The new average cost (WACC) after buying more, or the units that bring it down to a target.

    Use it for averaging down or up; it includes the purchase's fees. Do not use it to record a
    trade, or as advice to buy. It needs the units held and their WACC, which get_portfolio gives
    for the user's own; one of quantity, budget and target_average; and a price, or a symbol for
    the latest price. Pass on its warnings.
    """
    if [quantity, budget, target_average].count(None) != 2:
        problem = "give one of quantity, budget and target_average"
        raise PublicRefusal("bad_arguments", problem=problem)
    rules, today = context.exchange.rules, context.today
    pricing = await pricing_of(context, symbol, price)
    price, kind = pricing.required_price(), pricing.instrument
    purchase = Fill("buy", Decimal(1), price, today, kind)
    if target_average:
        if target_average >= average_cost:
            raise PublicRefusal("average_not_lower", target=target_average, wacc=average_cost)
        quantity = targets.units_for_average(
            purchase, held_quantity, average_cost, target_average, rules
        )
        if quantity is None:
            raise PublicRefusal("average_out_of_reach", target=target_average, price=price)
    quantity = units_to_trade(context, "buy", quantity, budget, price, kind)
    bill = costs.bill(replace(purchase, quantity=Decimal(quantity)), rules)
    units, old_cost = held_quantity + quantity, held_quantity * average_cost
    cost, lot = old_cost + bill.settled, in_force(rules.lot, today).of(kind)
    return AverageSum(
        symbol=pricing.symbol,
        dated=pricing.dated,
        held_quantity=held_quantity,
        average_cost=average_cost,
        quantity=quantity,
        price=price,
        amount=two_places(bill.amount),
        total_fees=two_places(bill.settled - bill.amount),
        net_amount=two_places(bill.settled),
        new_quantity=units,
        new_total_cost=two_places(cost),
        new_average_cost=two_places(cost / units),
        new_average_before_fees=two_places((old_cost + bill.amount) / units),
        average_cost_change=two_places(cost / units - average_cost),
        break_even_price=costs.break_even(replace(purchase, quantity=Decimal(units)), cost, rules),
        warnings=[context.words("bill.under_the_lot", lot=lot)] if quantity < lot else [],
    )


class TargetSum(PricedSum):
    """The selling price that leaves a wanted profit, and the sale at that price."""

    target_price: Annotated[Decimal, facts.money("trade_price")]
    quantity: Annotated[int, facts.units("quantity")]
    average_cost: Annotated[Decimal, facts.money("cost")]
    total_cost: Annotated[Decimal, facts.money("invested")]
    total_fees: Annotated[Decimal, facts.money("fees")]
    """Of the sale."""
    tax_percent: Annotated[Decimal, facts.percent("tax")]
    tax: Annotated[Decimal, facts.charge("tax")]
    net_amount: Annotated[Decimal, facts.money("net")]
    profit_after_tax: Annotated[Decimal, facts.money("gain", "signed")]
    profit_after_tax_percent: Annotated[Decimal, facts.percent("gain", "signed")]
    break_even_price: Annotated[Decimal, facts.money("break_even")]
    latest_price: Annotated[Decimal | None, facts.money("price")]
    change_needed: Annotated[Decimal | None, facts.money("")]
    change_needed_percent: Annotated[Decimal | None, facts.percent("")]
    """From the latest price. It is negative if that is already past the target."""
    warnings: list[str]

    def card(self, words: Words) -> Card:
        rate = words.rate(self.tax_percent)
        lines = [
            words("target.held", quantity=self.quantity, wacc=self.average_cost),
            words("target.charges", fees=self.total_fees, rate=rate, tax=self.tax),
            words("bill.sell", amount=self.net_amount),
            words("bill.profit_after_tax", amount=self.profit_after_tax),
            words("bill.break_even_price", amount=self.break_even_price),
        ]
        if self.change_needed is not None:
            key = "target.to_go" if self.change_needed > 0 else "target.reached"
            latest = {"symbol": self.symbol, "price": self.latest_price}
            lines.append(words(key, amount=self.change_needed, **latest))
        return Card(
            title=words("target.title", price=self.target_price),
            lines=(*lines, *self.warnings),
            footer=footer(words, self.dated),
        )


@tool(Risk.LOW, derives=True)
async def calculate_target_price(
    context: Public,
    quantity: Quantity,
    average_cost: Annotated[Price | None, Field(description="The WACC, fees included")] = None,
    purchase_price: Annotated[
        Price | None, Field(description="Instead of average_cost: the price paid, before fees")
    ] = None,
    profit: Annotated[Amount | None, Field(description="Rupees wanted in all")] = None,
    profit_percent: Gain | None = None,
    held_days: HeldDays | None = None,
    symbol: Symbol | None = None,
) -> TargetSum:
    """The lowest selling price that leaves an individual a wanted profit after fees and tax.

    Use it for "at what price do I make Rs 10,000, or 20%". Do not use it as a forecast, or for the
    profit at a known price, which calculate_trade gives. It needs the quantity, average_cost or
    purchase_price, and profit or profit_percent; held_days sets the tax rate. With a symbol it also
    gives the distance from the latest price. Pass on its warnings.
    """
    paid = average_cost or purchase_price
    if not paid or (average_cost and purchase_price) or bool(profit) == bool(profit_percent):
        problem = "give one of average_cost and purchase_price, and one of profit, profit_percent"
        raise PublicRefusal("bad_arguments", problem=problem)
    rules, today = context.exchange.rules, context.today
    pricing = await pricing_of(context, symbol, None)
    sale = Fill("sell", Decimal(quantity), paid, today, pricing.instrument)
    cost = quantity * paid if average_cost else costs.bill(replace(sale, side="buy"), rules).settled
    wanted = cost * profit_percent / 100 if profit_percent else profit or Decimal(0)
    percent = costs.tax_percent(rules, today, held_days)
    target = targets.price_for_profit(sale, cost, wanted, percent, rules)
    if target is None:
        raise PublicRefusal("profit_out_of_reach")
    bill, latest = costs.bill(replace(sale, price=target), rules), pricing.price
    tax = costs.tax_on(bill.settled - cost, percent)
    return TargetSum(
        symbol=pricing.symbol,
        dated=pricing.dated,
        target_price=target,
        quantity=quantity,
        average_cost=two_places(cost / quantity),
        total_cost=two_places(cost),
        total_fees=two_places(bill.amount - bill.settled),
        tax_percent=percent,
        tax=two_places(tax),
        net_amount=two_places(bill.settled - tax),
        profit_after_tax=two_places(bill.settled - tax - cost),
        profit_after_tax_percent=percent_change(cost, bill.settled - tax),
        break_even_price=costs.break_even(sale, cost, rules),
        latest_price=latest,
        change_needed=target - latest if latest else None,
        change_needed_percent=percent_change(latest, target) if latest else None,
        warnings=tax_warnings(context.words, rules, today, held_days),
    )
