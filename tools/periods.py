"""From a name and a period, as they were asked for, to an adjusted series."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from market.board import Stamp
from market.prices import series
from market.prices.series import Series
from market.symbols.indices import Index, index_named
from market.values import Security, Source
from messaging.words import Words
from tools.arguments import Symbol, find_security, known_board
from tools.context import Public
from tools.results import PublicRefusal

Period: TypeAlias = Literal["1w", "1m", "3m", "6m", "1y", "2y", "3y", "5y", "10y", "all"]
Subject = Annotated[
    Symbol, Field(description="A symbol, a company's name, or an index such as nepse or banking")
]
Others = Annotated[list[Subject], Field(max_length=4, description="To compare over the same days")]

_DAYS = {"1w": 7, "1m": 30, "3m": 91, "6m": 182, "1y": 365, "2y": 730, "3y": 1096, "5y": 1826}
_DAYS |= {"10y": 3652, "all": 40_000}
_STILL_THAT_DAYS_PRICE = dt.timedelta(days=14)


@dataclass(frozen=True)
class Span:
    """The stretch of days that was asked about."""

    start: dt.date | None
    end: dt.date | None
    period: Period

    def first_day(self, last: dt.date) -> dt.date:
        """The day that was asked for as the start, when the latest price is from `last`."""
        return self.start or last - dt.timedelta(days=_DAYS[self.period])


def name_of(of: Security | Index, words: Words) -> str:
    return words(f"indices.{of.name}") if isinstance(of, Index) else of.symbol


async def load_all(context: Public, names: Sequence[str], span: Span) -> list[Series]:
    """The first name fixes the days, and the others follow it."""
    first = await _load(context, names[0], span)
    same_days = replace(span, start=first.days[0].bar.day, end=first.days[-1].bar.day)
    return [first, *[await _load(context, name, same_days) for name in names[1:]]]


async def find_subject(context: Public, name: str) -> Security | Index:
    index = None if name.upper() in (await known_board(context)).securities else index_named(name)
    return index or await find_security(context, name)


async def _load(context: Public, name: str, span: Span) -> Series:
    of, board = await find_subject(context, name), context.exchange.last_known
    if span.start and span.end and span.start > span.end:
        raise PublicRefusal("backwards_period", start=span.start, end=span.end)
    await context.exchange.fetch_history(of)
    end, shown = min(span.end or context.today, context.today), name_of(of, context.words)
    last = await series.last_bar(context.database, board, of.symbol, end)
    if last is None:
        raise PublicRefusal("no_history", symbol=shown, day=end)
    start = span.first_day(last.day)
    one_day = start == end and start - last.day <= _STILL_THAT_DAYS_PRICE
    if start >= last.day and not one_day:
        raise PublicRefusal("no_trades_then", symbol=shown, close=last.close, day=last.day)
    return await series.load(context.database, board, of, start, last)


def stamp_of(context: Public, loaded: Series, span: Span) -> Stamp:
    """A period that ends in the past is as current as it will ever be."""
    board, last = context.exchange.last_known, loaded.days[-1].bar.day
    quote = board.quotes.get(loaded.of.symbol)
    source: Source = quote.source if quote else "both"
    if source == "nepse" and isinstance(loaded.of, Security):
        source = "both"
    if quote and quote.bar.day == last and (span.end is None or span.end > last or quote.live_at):
        return replace(board.stamp(quote, context.now), source=source)
    return Stamp(last, None, source, False, context.today - last)
