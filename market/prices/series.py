"""One security's or index's adjusted prices over a period."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from market.board import Board
from market.companies import announcements
from market.companies.announcements import Dividend
from market.prices import daily_bars, restatements
from market.prices.gaps import Gap, days_without_trades
from market.prices.restatements import NEARBY, Adjusted, Restatement
from market.symbols.indices import Index
from market.values import Bar, Security, percent_change, two_places
from messaging.heavy_work import one_at_a_time
from store.database import Database

_WARM_UP = timedelta(days=400)
"""Enough before the period for a 200-day average, and for the RSI to settle."""
_LONG_WEEKEND = timedelta(days=4)


@dataclass(frozen=True)
class Series:
    """A period's adjusted prices, with the restatements and gaps found in them."""

    of: Security | Index
    days: list[Adjusted]
    """From the last close on or before the period's start."""
    earlier: list[Adjusted]
    restatements: list[Restatement]
    gaps: list[Gap] = field(default_factory=list)
    """Missing days that may hide a book close. Whatever shows the return must warn of them."""
    book_closes: list[date] = field(default_factory=list)
    """Every one in the period, including those for cash that did not restate the price."""

    @property
    def return_percent(self) -> Decimal | None:
        """The return over the period. For a single day, its change from the day before."""
        return percent_change(*self.ends) if self.ends else None

    @property
    def change(self) -> Decimal | None:
        """In rupees or index points, between the same closes as the return."""
        return two_places(self.ends[1] - self.ends[0]) if self.ends else None

    @property
    def ends(self) -> tuple[Decimal, Decimal] | None:
        """The adjusted closes that the return is measured between."""
        if len(self.days) == 1 and isinstance(self.of, Security) and not self.restatements:
            bar = self.days[0].bar
            if bar.previous_close:  # the stored day before it may not be the trading day before
                return bar.previous_close, bar.close
        days = self.days if len(self.days) > 1 else [*self.earlier[-1:], *self.days]
        return (days[0].close, days[-1].close) if len(days) > 1 else None


async def last_bar(database: Database, board: Board, symbol: str, day: date) -> Bar | None:
    """The latest known on or before the day, which may be a running session's."""
    quote = board.quotes.get(symbol)
    if quote and quote.bar.day <= day:
        return quote.bar
    return await daily_bars.on_or_before(database, symbol, day)


async def load(
    database: Database,
    board: Board,
    of: Security | Index,
    start: date,
    last: Bar,
    warm_up: timedelta = _WARM_UP,
) -> Series:
    async with one_at_a_time("prices"):
        return await _load(database, board, of, start, last, warm_up)


async def _load(
    database: Database,
    board: Board,
    of: Security | Index,
    start: date,
    last: Bar,
    warm_up: timedelta,
) -> Series:
    base = await daily_bars.on_or_before(database, of.symbol, min(start, last.day))
    first = base.day if base else start
    stored = await daily_bars.between(database, of.symbol, first - warm_up, last.day + NEARBY)
    bars = sorted(({bar.day: bar for bar in stored} | {last.day: last}).values())
    dividends = await announcements.dividends_of(database, of.symbol)
    idle = await days_without_trades(database, board.calendar, bars)

    def work_out() -> Series:
        found, gaps = (
            restatements.review(bars, dividends, of.instrument, board.calendar, idle)
            if isinstance(of, Security)
            else ([], [])
        )
        adjusted = restatements.adjust([bar for bar in bars if bar.day <= last.day], found)
        begins = last.day if start >= last.day else first
        days = [day for day in adjusted if day.bar.day >= begins]
        within = [r for r in found if begins < r.day <= last.day or r.day == last.day]
        crossed = [gap for gap in gaps if begins < gap.after <= last.day]
        unrestated = [d for d in _unrestated(dividends, found) if days[0].bar.day <= d <= last.day]
        book_closes = sorted({*unrestated, *(r.day for r in within)})
        return Series(of, days, adjusted[: -len(days)], within, crossed, book_closes)

    return await asyncio.to_thread(work_out)


def _unrestated(dividends: Sequence[Dividend], found: Sequence[Restatement]) -> Iterator[date]:
    """The recorded book closes that are not one of the restatements under another date."""
    for dividend in dividends:
        reach = NEARBY if dividend.bonus_percent else _LONG_WEEKEND
        if (day := dividend.book_close) and all(abs(r.day - day) > reach for r in found):
            yield day
