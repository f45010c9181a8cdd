"""Fills and expires practice orders, and tells their owners either way."""

import asyncio
from datetime import datetime
from decimal import Decimal
from functools import partial

from sqlalchemy import func, select

from agent.notifications.notifier import Notifier
from messaging.replies import Card
from portfolio.paper import orders
from portfolio.paper.account import Order
from portfolio.paper.market import price_to_fill
from store.database import Transaction
from store.tables import paper_orders
from tools.context import Personal
from tools.dated import footer
from tools.families.portfolio.paper_account import OrderRow, read_account, with_dividends


async def work_orders(notifier: Notifier) -> None:
    services = notifier.services
    board = services.exchange.last_known
    for order in await orders.that_may_end(services.database, board, services.clock()):
        with notifier.isolating_faults():
            await _fill_or_expire(notifier, order)


async def _fill_or_expire(notifier: Notifier, order: Order) -> None:
    board, now = notifier.services.exchange.last_known, notifier.services.clock()
    price, ended = price_to_fill(order, board, now), order.as_of(now, board.calendar)
    if price is None and ended.status == "open":
        return
    stamps = [board.stamp(board.quotes[order.symbol], now)] if price else []
    async with notifier.addressing(order.user_id) as context:
        if price:
            ended = await _fill(context, order, price, now)
        words, tx = context.words, await context.turn.work.begin()
        if await orders.close(tx, ended):
            card = Card(
                title=words(f"paper.{ended.status}_title"),
                lines=tuple(OrderRow.of(ended).lines(words)),
                footer=(words("paper.practice"), *footer(words, stamps)),
            )
            context.turn.say(card)


async def _fill(context: Personal, order: Order, price: Decimal, now: datetime) -> Order:
    """Works out the fill's fees and tax, and only then opens the turn's transaction.

    They depend on the account's earlier fills and bonus shares. If another process adds a fill
    meanwhile, they are worked out again.
    """
    while True:
        async with context.database.read() as connection:
            account = await read_account(context, connection)
        account = await with_dividends(context, account, fetch=False)
        filled = await asyncio.to_thread(account.filled, order, price, now)
        fills = sum(other.status == "filled" for other in account.orders)
        if await context.turn.work.begin_if(partial(_has_fills, context.user, fills)):
            return filled


async def _has_fills(user: str, count: int, tx: Transaction) -> bool:
    """A fill is never changed or undone, so their number serves as the account's version."""
    column = paper_orders.c
    query = select(func.count()).where(column.user_id == user, column.status == "filled")
    return (await tx.execute(query)).scalar_one() == count
