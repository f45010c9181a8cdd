"""Fills and expires practice orders, and tells their owners either way."""

from agent.notifications.notifier import Notifier
from messaging.replies import Card
from portfolio.paper import orders
from portfolio.paper.account import Order
from portfolio.paper.market import price_to_fill
from tools.dated import footer
from tools.families.portfolio.paper_account import OrderRow, read_account


async def work_orders(notifier: Notifier) -> None:
    services = notifier.services
    board = services.exchange.last_known
    for order in await orders.that_may_end(services.database, board, services.clock()):
        with notifier.failing_apart():
            await _work(notifier, order)


async def _work(notifier: Notifier, order: Order) -> None:
    board, now = notifier.services.exchange.last_known, notifier.services.clock()
    price, ended = price_to_fill(order, board, now), order.as_of(now, board.calendar)
    if price is None and ended.status == "open":
        return
    stamps = [board.stamp(board.quotes[order.symbol], now)] if price else []
    async with notifier.addressing(order.user_id) as context:
        words, tx = context.words, await context.turn.work.begin()
        if price:
            ended = (await read_account(context, tx)).filled(order, price, now)
        if await orders.close(tx, ended):
            card = Card(
                title=words(f"paper.{ended.status}_title"),
                lines=tuple(OrderRow.of(ended).lines(words)),
                footer=(words("paper.practice"), *footer(words, stamps)),
            )
            context.turn.say(card)
