"""Placing and cancelling practice orders."""

import datetime as dt
from collections.abc import Awaitable, Callable
from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market.companies.untraded import no_longer_traded
from market.costs import Fill, instrument_at
from market.rules import in_force
from market.values import Quote, Security
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.paper import orders
from portfolio.paper.account import Account, Order, cash_to_reserve
from portfolio.paper.market import last_close, session_for
from portfolio.paper.versions import version_of
from store.database import Transaction
from tools.arguments import Amount, Price, Quantity, Side, Symbol, find_security, label
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.portfolio.paper_account import (
    OrderId,
    OrderRow,
    Practice,
    read_account,
    with_dividends,
)
from tools.families.sums.pricing import units_to_trade
from tools.results import Plan, PublicRefusal, Refusal
from tools.runtime import limits
from tools.runtime.limits import DAY, LimitReached, RateReached, Window


class OneOrder(Practice):
    """A practice order that was just placed or cancelled, and the cash that is free now."""

    order_id: str
    order: OrderRow
    free_cash: Decimal

    def card(self, words: Words) -> Card:
        cancel = Button.running(words("paper.cancel"), f"paper cancel {self.order_id}")
        return Card(
            lines=(*self.order.lines(words), words("paper.free_cash", amount=self.free_cash)),
            footer=self.labels(words),
            buttons=(cancel,) if self.order.status == "open" else (),
        )


def _one(order: Order, free_cash: Decimal) -> OneOrder:
    return OneOrder(order_id=orders.number_of(order), order=OrderRow.of(order), free_cash=free_cash)


async def _read(context: Personal) -> tuple[Account, Callable[[AsyncConnection], Awaitable[bool]]]:
    """The account, and a quick test of whether it is still the same."""
    async with context.database.read() as connection:
        version = await version_of(connection, context.user)
        account = await read_account(context, connection)

    async def is_current(connection: AsyncConnection) -> bool:
        return await version_of(connection, context.user) == version

    return await with_dividends(context, account), is_current


def _free_cash_with(account: Account, order: Order) -> Decimal:
    others = [other for other in account.orders if other.id != order.id]
    return replace(account, orders=[*others, order]).free_cash(order.session)


@tool(Risk.CRITICAL)
async def place_paper_order(
    context: Personal,
    side: Side,
    symbol: Symbol,
    quantity: Quantity | None = None,
    limit_price: Price | None = None,
    budget: Annotated[
        Amount | None, Field(description="Instead of quantity: rupees to spend, fees included")
    ] = None,
) -> Plan:
    """Places a practice limit order, with virtual cash. No real order is ever placed.

    Use it when the user wants to paper trade or practise, and always call it practice. Do not use
    it to record a real trade, and if they ask for a real order, say first that you cannot place
    one. It needs the side, the symbol, and a quantity or a budget; ask for any that the user did
    not give. With no limit price it uses the latest price, so do not look that up first. The user
    must approve it on a card, and is told when it fills or expires.
    """
    security, words = await find_security(context, symbol), context.words
    quote = await context.exchange.quote(security)
    _check_it_trades(context, security)
    if limit_price is None:
        if quote is None:
            raise PublicRefusal("no_price", symbol=security.symbol)
        limit_price = quote.bar.close
    kind = instrument_at(limit_price, security.instrument)
    quantity = units_to_trade(context, side, quantity, budget, limit_price, kind)
    order, quote = _within_the_rules(context, security, quote, side, quantity, limit_price)
    amount, allowed = quantity * limit_price, context.settings.limits
    if amount > allowed.order_rupees:
        raise RateReached("limit_order", cap=allowed.order_rupees, amount=amount)
    window = Window.of_user("limit_orders", context.user, allowed.order_rupees_per_day * 100, DAY)
    paisa = int(amount * 100)
    account, is_current = await _read(context)
    _check_means(account, order)
    free_cash = _free_cash_with(account, order)

    def past_the_cap(lifts_at: dt.datetime) -> LimitReached:
        return LimitReached(window.name, cap=allowed.order_rupees_per_day, lifts_at=lifts_at)

    async def check(connection: AsyncConnection) -> None:
        if until := await limits.full_until(
            context.database, connection, window, context.now, paisa
        ):
            raise past_the_cap(until)

    async def apply(tx: Transaction) -> OneOrder:
        if until := await limits.take(context.database, tx, window, context.now, paisa):
            raise past_the_cap(until)
        return _one(await orders.add(tx, order), free_cash)

    lines = (
        label(security),
        words("trade.units_at", quantity=quantity, price=limit_price, amount=amount),
        words(f"paper.terms_{side}", reserved=order.reserved),
        words(
            "paper.waits_today" if order.session == context.today else "paper.waits",
            day=order.session,
        ),
        words("paper.last_price", price=quote.bar.close),
    )
    stamp = context.exchange.last_known.stamp(quote, context.now)
    return Plan(
        {"side": side, "symbol": security.symbol, "quantity": quantity, "limit_price": limit_price},
        Card(
            title=words(f"paper.ask_{side}"),
            lines=lines,
            footer=(words("paper.practice"), *footer(words, [stamp])),
        ),
        apply,
        check,
        is_current=is_current,
    )


def _check_it_trades(context: Personal, security: Security) -> None:
    if security.status in ("suspended", "delisted"):
        raise PublicRefusal(f"paper_{security.status}", symbol=security.symbol)
    if day := no_longer_traded(context.exchange.last_known).get(security.symbol):
        raise PublicRefusal("paper_untraded", symbol=security.symbol, day=day)


def _within_the_rules(
    context: Personal,
    security: Security,
    quote: Quote | None,
    side: Side,
    quantity: int,
    price: Decimal,
) -> tuple[Order, Quote]:
    if quote is None:
        raise PublicRefusal("no_price", symbol=security.symbol)
    rules, close = context.exchange.rules, last_close(quote)
    day = session_for(context.exchange.last_known, context.now, quote)
    instrument = instrument_at(close, security.instrument)
    if quantity < (lot := in_force(rules.lot, day).of(instrument)):
        raise PublicRefusal("paper_lot", lot=lot, symbol=security.symbol)
    if price % (tick := rules.tick_of(instrument, day)):
        raise PublicRefusal("paper_tick", tick=tick, price=price)
    lower, upper = rules.price_limits(close, instrument, day)
    if not lower <= price <= upper:
        raise PublicRefusal("paper_band", lower=lower, upper=upper, close=close)
    reserved = cash_to_reserve(Fill(side, Decimal(quantity), price, day, instrument), rules)
    details = (security.symbol, instrument, side, quantity, price, reserved, context.now, day)
    return Order(*details, user_id=context.user), quote


def _check_means(account: Account, order: Order) -> None:
    if order.reserved > (free := account.free_cash(order.session)):
        unsettled = account.unsettled_cash(order.session)
        raise Refusal("paper_cash", needed=order.reserved, free=free, unsettled=unsettled)
    units = account.free_units(order.symbol, order.session)
    if order.side == "sell" and order.quantity > units:
        held = int(account.position(order.symbol).quantity)
        raise Refusal("paper_units", symbol=order.symbol, held=held, free=units)


@tool(Risk.HIGH)
async def cancel_paper_order(context: Personal, order_id: OrderId) -> Plan:
    """Cancels one of the user's open practice orders, which frees its cash or units.

    Use it when they ask to cancel a paper order. Do not use it for a filled order, or to undo a
    real trade. It needs the order's id; find_orders lists them. The user must approve it on a card.
    """
    account, is_current = await _read(context)
    order = next((one for one in account.orders if orders.number_of(one) == order_id), None)
    if order is None:
        raise Refusal("paper_no_such_order", order_id=order_id)
    if order.status != "open":
        raise Refusal(f"paper_already_{order.status}", order_id=order_id)
    cancelled = replace(order, status="cancelled", closed_at=context.now)
    result = _one(cancelled, _free_cash_with(account, cancelled))

    async def apply(tx: Transaction) -> OneOrder:
        await orders.close(tx, cancelled)
        return result

    words = context.words
    card = Card(
        title=words("paper.ask_cancel"), lines=(order_id,), footer=(words("paper.practice"),)
    )
    return Plan({"order_id": order_id}, card, apply, is_current=is_current)
