"""Warnings for a trade whose day, security or price does not fit the market's data."""

import datetime as dt
from decimal import Decimal

from market.companies.untraded import no_longer_traded
from market.prices import series
from market.rules import in_force
from portfolio.entries import Entry
from tools.context import Personal
from tools.families.market.quotes import untraded_line

COMPARABLE_AGE = dt.timedelta(days=30)
"""Against a price that is older than this, only a wild difference is odd."""
WILD_DIFFERENCE = Decimal("0.5")
"""Of the close. No day's limit allows a move of nearly so much."""


async def trade_warnings(context: Personal, entry: Entry) -> list[str]:
    """What is odd about a trade's day, security or price."""
    odd_price = await _odd_price(context, entry, entry.price or Decimal(0))
    if odd_price and entry.kind == "buy" and entry.day == context.today and not entry.reference:
        line = f"{entry.quantity} {entry.symbol} {entry.price}"
        odd_price.append(context.words("opening.perhaps_held", line=line))
    return [*_oddities(context, entry), *odd_price]


def _oddities(context: Personal, entry: Entry) -> list[str]:
    """They are warnings only: the user has the contract note, and our data may be wrong."""
    words, board = context.words, context.exchange.last_known
    if entry.symbol in board.open_ended:
        future = [words("trade.odd_future")] if entry.day > context.today else []
        return [*future, words("funds.no_fees_counted")]
    warnings = []
    if entry.day > context.today:
        warnings.append(words("trade.odd_future"))
    elif not board.calendar.is_trading_day(entry.day):
        warnings.append(words("trade.odd_closed_day"))
    if board.securities and entry.symbol not in board.securities:
        warnings.append(words("trade.odd_unlisted", symbol=entry.symbol))
    if (last_trade := no_longer_traded(board).get(entry.symbol)) and last_trade < entry.day:
        warnings.append(untraded_line(words, entry.symbol, last_trade))
    if entry.day < (first := board.calendar.rules.fees[0].since):
        warnings.append(words("trade.odd_before_rates", day=first))
    return warnings


async def _odd_price(context: Personal, entry: Entry, price: Decimal) -> list[str]:
    words, board = context.words, context.exchange.last_known
    warnings: list[str] = []
    bar = await series.last_bar(context.database, board, entry.symbol, entry.day)
    if bar is None:
        return warnings
    if bar.day == entry.day and bar.low and bar.high:
        if not bar.low <= price <= bar.high:
            warnings.append(words("trade.odd_outside_range", low=bar.low, high=bar.high))
        return warnings
    limit = in_force(board.calendar.rules.daily_limit, entry.day).percent / 100
    if entry.day - bar.day > COMPARABLE_AGE:
        limit = WILD_DIFFERENCE
    if abs(price - bar.close) > bar.close * limit:
        warnings.append(words("trade.odd_far_from_close", close=bar.close, day=bar.day))
    return warnings
