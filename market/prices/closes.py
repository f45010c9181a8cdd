"""A security's closing prices on chosen days, without reading its whole history."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from sqlalchemy import select

from market.board import Board
from market.prices import series
from store.database import Database
from store.tables import prices


async def between(database: Database, symbol: str, first: date, last: date) -> dict[date, Decimal]:
    query = select(prices.c.day, prices.c.close).where(prices.c.symbol == symbol)
    rows = await database.rows(query.where(prices.c.day.between(first, last)))
    return {row.day: row.close for row in rows}


async def on_days(database: Database, symbol: str, days: Sequence[date]) -> dict[date, Decimal]:
    """A day on which it did not trade is missing."""
    query = select(prices.c.day, prices.c.close).where(prices.c.symbol == symbol)
    rows = await database.rows(query.where(prices.c.day.in_(days)))
    return {row.day: row.close for row in rows}


async def latest_by(
    database: Database, board: Board, symbol: str, *days: date
) -> dict[date, Decimal]:
    """The last close on or before each day, under the day that it is from."""
    bars = [await series.last_bar(database, board, symbol, day) for day in days]
    return {bar.day: bar.close for bar in bars if bar}
