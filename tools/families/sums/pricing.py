"""The security, kind and price that a sum is about. With no price given, the latest stands in."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pydantic import Field, computed_field

from market import costs
from market.board import Stamp
from market.companies.untraded import no_longer_traded
from market.values import Instrument, Quote, Security
from tools.arguments import Side, find_security
from tools.context import Public
from tools.results import PublicRefusal, Result


class PricedSum(Result):
    """A sum that may draw on a security's latest price."""

    symbol: str | None = None
    dated: list[Stamp] = Field([], exclude=True)
    """Empty unless the latest price was used."""

    @computed_field
    def latest_price_date(self) -> dt.date | None:
        return self.dated[0].day if self.dated else None

    @computed_field
    def stale(self) -> bool:
        return any(stamp.stale for stamp in self.dated)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated


@dataclass(frozen=True)
class Pricing:
    """What a sum needs to know of the thing that is traded."""

    symbol: str | None
    instrument: Instrument
    price: Decimal | None
    dated: list[Stamp]
    last_traded: dt.date | None = None
    """Set only if it no longer trades, and so has no latest price."""

    def required_price(self) -> Decimal:
        if self.price is not None:
            return self.price
        if self.last_traded:
            raise PublicRefusal("no_current_price", symbol=self.symbol, day=self.last_traded)
        if self.symbol:
            raise PublicRefusal("no_price", symbol=self.symbol)
        raise PublicRefusal("bad_arguments", problem="price: give a price, or a symbol")


async def current_quote(context: Public, security: Security) -> Quote | None:
    """Refuses to let the last price of what no longer trades stand in for today's."""
    quote = await context.exchange.quote(security)
    if quote and security.symbol in no_longer_traded(context.exchange.last_known):
        raise PublicRefusal("no_current_price", symbol=security.symbol, day=quote.bar.day)
    return quote


async def pricing_of(
    context: Public,
    symbol: str | None,
    price: Decimal | None,
    instrument: Instrument | None = None,
) -> Pricing:
    """A sum with its own price works even when there is no market data."""
    if not symbol or (price and (instrument or not (await context.exchange.board()).securities)):
        return Pricing(None, instrument or "equity", price, [])
    security, dated = await find_security(context, symbol), []
    board, last_traded = context.exchange.last_known, None
    if price is None and (quote := await context.exchange.quote(security)):
        if security.symbol in no_longer_traded(board):
            last_traded = quote.bar.day
        else:
            price, dated = quote.bar.close, [board.stamp(quote, context.now)]
    kind = instrument or costs.instrument_at(price, security.instrument)
    return Pricing(security.symbol, kind, price, dated, last_traded)


def units_to_trade(
    context: Public,
    side: Side,
    quantity: int | None,
    budget: Decimal | None,
    price: Decimal,
    instrument: Instrument,
    *,
    day: dt.date | None = None,
) -> int:
    """The quantity, or else the most units that the budget buys with their fees."""
    if quantity is None and budget and side == "buy":
        rules = context.exchange.rules
        if units := costs.affordable(budget, price, day or context.today, instrument, rules):
            return units
        raise PublicRefusal("budget_too_small", budget=budget, price=price)
    if quantity is None or budget:
        raise PublicRefusal("bad_arguments", problem="give a quantity, or a budget to buy with")
    return quantity
