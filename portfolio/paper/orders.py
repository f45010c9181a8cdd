"""Practice orders in the store. A conditional update closes each, so it closes only once."""

from dataclasses import asdict, fields
from datetime import date, datetime

from sqlalchemy import ColumnElement, case, false, insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from config.clock import nepal_day
from market.board import Board
from market.calendar import Calendar
from portfolio.paper.account import Account, Order
from store.database import Database, Transaction
from store.tables import paper_orders

_FIRST_NUMBER = 1000
_ORDERS = select(*(paper_orders.c[field.name] for field in fields(Order))).order_by(
    paper_orders.c.id
)


def number_of(order: Order) -> str:
    return f"ORD-{_FIRST_NUMBER + order.id}"


async def account_of(
    connection: AsyncConnection, user: str, now: datetime, calendar: Calendar
) -> Account:
    rows = await connection.execute(_ORDERS.where(paper_orders.c.user_id == user))
    return Account([Order(*row).as_of(now, calendar) for row in rows], calendar)


async def open_through(
    database: Database, day: date, *conditions: ColumnElement[bool]
) -> list[Order]:
    """All users' open orders for that day's session or an earlier one."""
    query = _ORDERS.where(_is_open_through(day), *conditions)
    return [Order(*row) for row in await database.rows(query)]


async def that_may_end(database: Database, board: Board, now: datetime) -> list[Order]:
    """The open ones whose session is over, or whose limit today's price is within."""
    column, today = paper_orders.c, nepal_day(now)
    ordered = await database.rows(select(column.symbol).where(_is_open_through(today)).distinct())
    if not ordered:
        return []
    if now >= board.calendar.closes_at(today):
        return await open_through(database, today)
    prices = {
        symbol: literal(quote.bar.close, column.limit_price.type)
        for (symbol,) in ordered
        if (quote := board.quotes.get(symbol)) and quote.bar.day == today
    }
    within: ColumnElement[bool] = false()
    if prices:
        price = case(prices, value=column.symbol)
        within = (column.side == "buy") & (column.limit_price >= price)
        within |= (column.side == "sell") & (column.limit_price <= price)
    return await open_through(database, today, (column.session < today) | within)


def _is_open_through(day: date) -> ColumnElement[bool]:
    return (paper_orders.c.status == "open") & (paper_orders.c.session <= day)


async def add(tx: Transaction, order: Order) -> Order:
    row = {name: value for name, value in asdict(order).items() if name != "id"}
    added = await tx.execute(insert(paper_orders).returning(paper_orders.c.id), row)
    return Order(**row, id=added.scalar_one())


async def close(tx: Transaction, order: Order) -> bool:
    """Stores how it ended. False if it had ended already."""
    still_open = (paper_orders.c.id == order.id) & (paper_orders.c.status == "open")
    ending = ("status", "closed_at", "fill_price", "fees", "tax")
    closed = update(paper_orders).where(still_open).values({n: getattr(order, n) for n in ending})
    return (await tx.execute(closed)).rowcount == 1
