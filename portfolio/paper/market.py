"""When a practice order trades, and against which price."""

from datetime import date, datetime
from decimal import Decimal

from config.clock import nepal_day
from market.board import Board
from market.values import Quote
from portfolio.paper.account import Order


def is_trading(board: Board, now: datetime) -> bool:
    return board.state(now) == "open" and now < board.calendar.closes_at(nepal_day(now))


def session_for(board: Board, now: datetime, quote: Quote | None = None) -> date:
    """The trading day of an order that is placed now. With a stale quote, it is the next one."""
    if is_trading(board, now) and not (quote and board.stamp(quote, now).stale):
        return nepal_day(now)
    return board.calendar.next_session(now)


def last_close(quote: Quote) -> Decimal:
    """What the daily limit is measured from."""
    return (quote.live_at and quote.bar.previous_close) or quote.bar.close


def price_to_fill(order: Order, board: Board, now: datetime) -> Decimal | None:
    """A fresh price from its own session, later than the order and within its limit."""
    quote, security = board.quotes.get(order.symbol), board.securities.get(order.symbol)
    if not (quote and quote.live_at and security and security.status in ("active", None)):
        return None
    later = quote.bar.day == order.session == nepal_day(now) and quote.live_at > order.placed_at
    fresh = is_trading(board, now) and not board.stamp(quote, now).stale
    return quote.bar.close if later and fresh and order.would_take(quote.bar.close) else None
