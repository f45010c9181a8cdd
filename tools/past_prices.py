"""Baselines for many securities, some of whose past prices may never have been fetched."""

import time
from collections.abc import Sequence

from market.prices import baselines
from market.prices.baselines import RETURN_DAYS, Baseline
from market.values import Quote
from tools.context import Public

_FETCHING_SECONDS = 4


async def load_baselines(context: Public, quotes: Sequence[Quote]) -> dict[str, Baseline]:
    """Fetches what is missing for a few seconds, the most traded first. The next call goes on."""
    board = context.exchange.last_known
    known = await baselines.load(context.database, board, quotes)
    short = [
        quote
        for quote in sorted(quotes, key=lambda quote: -(quote.bar.turnover or 0))
        if quote.symbol in known and len(known[quote.symbol].starts) < len(RETURN_DAYS)
    ]
    until = time.monotonic() + _FETCHING_SECONDS
    for quote in short:
        if time.monotonic() < until:
            await context.exchange.fetch_history(board.securities[quote.symbol])
    return known | await baselines.load(context.database, board, short)
