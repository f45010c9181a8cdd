"""What a security's earlier days contribute to its RSI, averages, returns and usual volume.

A baseline is worked out once a day, from adjusted prices. Each new price then costs a few sums.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from weakref import WeakKeyDictionary

from sqlalchemy import func, select

from market.board import Board
from market.calendar import Calendar
from market.prices import indicator_lines, series
from market.prices.indicator_lines import Strength
from market.prices.series import Series
from market.values import Bar, Quote, percent_change, two_places
from store.database import Database
from store.tables import dividends, prices, securities

AVERAGE_DAYS = (20, 50, 200)
RETURN_DAYS = {"1w": 7, "1m": 30, "3m": 91, "6m": 182, "1y": 365}
VOLUME_DAYS = 20
_RSI_REACH = 30
"""Days before these have about a tenth of the weight in the RSI."""
_HISTORY = timedelta(days=400)
_ROUNDING = Decimal("0.002")


@dataclass(frozen=True)
class Baseline:
    """Sums over the days before a quote. One is absent if its days are too few or have a gap."""

    last_close: float = 0
    strength: Strength | None = None
    usual_volume: Decimal | None = None
    sums: Mapping[int, Decimal] = field(default_factory=dict)
    """For each moving average, of all its closes but the quote's."""
    starts: Mapping[str, Decimal] = field(default_factory=dict)
    """For each period, the close that its return is measured from."""

    def rsi(self, bar: Bar) -> Decimal | None:
        if self.strength is None:
            return None
        rsi = self.strength.after(float(bar.close) - self.last_close).rsi
        return None if rsi is None else two_places(Decimal(rsi))

    def volume_ratio(self, bar: Bar) -> Decimal | None:
        if bar.volume is None or not self.usual_volume:
            return None
        return two_places(bar.volume / self.usual_volume)

    def percent_from_average(self, bar: Bar, days: int) -> Decimal | None:
        if days not in self.sums:
            return None
        return percent_change((self.sums[days] + bar.close) / days, bar.close)

    def return_percent(self, bar: Bar, period: str) -> Decimal | None:
        return percent_change(self.starts[period], bar.close) if period in self.starts else None


def baseline_of(history: Series, calendar: Calendar) -> Baseline:
    """The series ends with the quote."""
    *before, last = (*history.earlier, *history.days)
    if not before:
        return Baseline()
    whole_from = max((gap.after for gap in history.gaps), default=date.min)
    eve, previous = before[-1], last.bar.previous_close or before[-1].close
    skips_days = eve.bar.day < calendar.previous_trading_day(last.bar.day)
    if skips_days and abs(previous / eve.close - 1) > _ROUNDING:  # it traded on days we lack
        whole_from = last.bar.day
    whole = [day for day in before if day.bar.day >= whole_from]
    closes = [day.close for day in whole]
    volumes = [d.bar.volume / d.factor for d in whole[-VOLUME_DAYS:] if d.bar.volume is not None]
    strengths = indicator_lines.strengths([float(day.close) for day in before])
    starts = {
        period: earlier[-1].close
        for period, days in RETURN_DAYS.items()
        if (earlier := [day for day in whole if (last.bar.day - day.bar.day).days >= days])
    }
    return Baseline(
        last_close=float(eve.close),
        strength=strengths[-1]
        if strengths and whole[-_RSI_REACH:] == before[-_RSI_REACH:]
        else None,
        usual_volume=sum(volumes) / Decimal(VOLUME_DAYS) if len(volumes) == VOLUME_DAYS else None,
        sums={n: sum(closes[1 - n :], Decimal(0)) for n in AVERAGE_DAYS if len(closes) >= n - 1},
        starts=starts,
    )


@dataclass
class _Remembered:
    baselines: dict[str, tuple[object, Baseline]] = field(default_factory=dict)
    """By symbol, each with the version of the data that it is from."""
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)


_remembered: WeakKeyDictionary[Board, _Remembered] = WeakKeyDictionary()


async def load(database: Database, board: Board, quotes: Sequence[Quote]) -> dict[str, Baseline]:
    """Reads one security at a time, for all who ask together, so other work goes on between."""
    known = _remembered.setdefault(board, _Remembered())
    counts, found = await _row_counts(database, quotes), {}
    for quote in quotes:
        symbol, bar = quote.symbol, quote.bar
        if symbol not in board.securities:
            continue
        version = bar.day, bar.previous_close, counts.get(symbol)
        async with known.loading:
            if symbol not in known.baselines or known.baselines[symbol][0] != version:
                of, start = board.securities[symbol], bar.day - _HISTORY
                history = await series.load(database, board, of, start, bar, warm_up=timedelta(0))
                known.baselines[symbol] = version, baseline_of(history, board.calendar)
            found[symbol] = known.baselines[symbol][1]
    return found


async def _row_counts(database: Database, quotes: Sequence[Quote]) -> dict[str, tuple[int, int]]:
    """Stored days and book closes. When either grows, history was filled in."""
    if not quotes:
        return {}
    symbol, since = securities.c.symbol, max(quote.bar.day for quote in quotes) - _HISTORY
    days = select(func.count()).where(prices.c.symbol == symbol, prices.c.day >= since)
    closes = select(func.count(dividends.c.book_close)).where(dividends.c.symbol == symbol)
    query = select(symbol, days.scalar_subquery(), closes.scalar_subquery())
    rows = await database.rows(query.where(symbol.in_([quote.symbol for quote in quotes])))
    return {row[0]: (row[1], row[2]) for row in rows}
