"""Fetches the past prices that a reply needs, for as long as its reader can be kept waiting."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from market.prices import series
from market.symbols.indices import Index
from market.values import Security
from portfolio.entries import Entry
from tools.context import Personal

_PATIENCE_SECONDS = 8


async def fetch_histories(context: Personal, wanted: Iterable[Security | Index]) -> None:
    """Those that do not come in time stay missing."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            for of in wanted:
                await context.exchange.fetch_history(of)


async def fetch_days_of(context: Personal, trades: Iterable[Entry]) -> None:
    """So that each earlier trade's price can be compared with its own day's range."""
    board, wanted = context.exchange.last_known, {}
    for symbol, day in dict.fromkeys((trade.symbol, trade.day) for trade in trades):
        if day < context.today and symbol in board.securities:
            bar = await series.last_bar(context.database, board, symbol, day)
            if bar is None or bar.day < day:
                wanted[symbol] = board.securities[symbol]
    await fetch_histories(context, wanted.values())
