"""The board in the store, so that a restart or an outage leaves the last known figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import date, timedelta
from typing import Any

from sqlalchemy import Row, delete, select

from market.board import Board
from market.prices import daily_bars
from market.prices.stored_bar import StoredBar
from market.values import Bar, Quote, Security, Source
from store import tables
from store.columns import from_ten_thousandths
from store.database import Database, Transaction
from store.upsert import insert_missing, upsert

_BESIDE_THE_BAR = [field.name for field in fields(Quote) if field.name != "bar"]


async def load_board(database: Database, board: Board) -> None:
    securities = await database.rows(select(tables.securities))
    quotes = await database.rows(select(tables.quotes))
    holidays = await database.rows(select(tables.holidays))
    board.list_securities(Security(**row._asdict()) for row in securities)
    board.post(map(_quote, quotes))
    board.set_holidays({row.day: row.name for row in holidays})
    await load_open_ended(database, board)


async def load_open_ended(database: Database, board: Board) -> None:
    """The open-ended funds' names and latest NAVs."""
    funds = await database.rows(select(tables.open_ended_funds))
    board.open_ended |= {fund.symbol: fund.name for fund in funds}
    query = select(tables.quotes).where(tables.quotes.c.symbol.in_(board.open_ended))
    board.post(map(_quote, await database.rows(query)))


async def load_quote(database: Database, board: Board, symbol: str) -> None:
    query = select(tables.quotes).where(tables.quotes.c.symbol == symbol)
    board.post(map(_quote, await database.rows(query)))


def _quote(row: Row[*tuple[Any, ...]]) -> Quote:
    bar = Bar(*(getattr(row, name) for name in Bar._fields))
    return Quote(bar=bar, **{name: getattr(row, name) for name in _BESIDE_THE_BAR})


async def save_securities(tx: Transaction, securities: Iterable[Security]) -> int:
    return await upsert(tx, tables.securities, [asdict(security) for security in securities])


async def add_securities(tx: Transaction, securities: Iterable[Security]) -> int:
    """Adds securities known only from their prices, without replacing a full listing."""
    rows = [asdict(security) for security in securities]
    return await insert_missing(tx, tables.securities, rows)


async def save_holidays(tx: Transaction, holidays: Mapping[date, str]) -> int:
    rows = [{"day": day, "name": name} for day, name in holidays.items()]
    return await upsert(tx, tables.holidays, rows)


async def replace_holidays(tx: Transaction, year: int, holidays: Mapping[date, str]) -> None:
    """Replaces a year's holidays with NEPSE's list, since holidays get called off too."""
    in_year = tables.holidays.c.day.between(date(year, 1, 1), date(year, 12, 31))
    await tx.execute(delete(tables.holidays).where(in_year))
    await save_holidays(tx, holidays)


async def save_quotes(tx: Transaction, quotes: Sequence[Quote]) -> int:
    """Keeps those that are newer than the stored ones. A final close also joins the history."""
    query = select(tables.quotes).where(tables.quotes.c.symbol.in_([q.symbol for q in quotes]))
    stored = {row.symbol: _quote(row) for row in await tx.execute(query)}
    news = [q for q in quotes if q.symbol not in stored or q.supersedes(stored[q.symbol])]
    await daily_bars.save(tx, ((q.symbol, q.bar) for q in news if q.live_at is None))
    rows = [{name: getattr(q, name) for name in _BESIDE_THE_BAR} | q.bar._asdict() for q in news]
    return await upsert(tx, tables.quotes, rows)


async def save_days(tx: Transaction, symbol: str, bars: Sequence[Bar], source: Source) -> int:
    """Stores a history, oldest first, and its last day as the quote if nothing newer is known."""
    return await save_history(tx, symbol, [StoredBar.of(bar) for bar in bars], source)


async def save_history(
    tx: Transaction, symbol: str, bars: Sequence[StoredBar], source: Source
) -> int:
    """As `save_days`, for days that are already in their stored form."""
    changed = await daily_bars.save_history(tx, symbol, bars)
    last = bars[-1].bar()
    a_year_before = (last.day - timedelta(weeks=52)).isoformat()
    year = [bar for bar in bars if bar.day > a_year_before]
    low = from_ten_thousandths(min(bar.low or bar.close for bar in year))
    high = from_ten_thousandths(max(bar.high or bar.close for bar in year))
    known = select(tables.quotes).where(tables.quotes.c.symbol == symbol)
    if not any(row.day >= last.day and row.market_cap for row in await tx.execute(known)):
        await save_quotes(tx, [Quote(symbol, last, source, year_low=low, year_high=high)])
    return changed
