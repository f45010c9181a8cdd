"""Measures investments between two closes: gain, XIRR, and the same cash in the index."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple, TypeAlias

import pyxirr

from market.companies.announcements import Dividend
from market.values import two_places
from portfolio.entries import LONG_AGO
from portfolio.performance.investments import Investment, Move, Reason

Flow: TypeAlias = tuple[date, Decimal]
"""Cash on a day. Negative when it was paid."""
Closes: TypeAlias = Sequence[tuple[date, Decimal]]
"""One security's closing prices, oldest first. They need not be of every day."""

_ZERO, _DAY = Decimal(0), timedelta(days=1)
_HIGHEST_RATE = 1e9
"""A few days' gain can compound to a yearly rate with hundreds of digits."""


@dataclass(frozen=True)
class Market:
    """The prices that a period is measured with."""

    closes: Mapping[str, Closes]
    index: Closes
    dividends: Sequence[Dividend] = ()
    unpriced_at_end: frozenset[str] = frozenset()
    """No longer traded by then, so that their last close is not what they were worth."""

    def worth(self, held: Mapping[str, Decimal], day: date) -> Decimal | None:
        total = _ZERO
        for symbol, units in held.items():
            if (close := close_on(self.closes.get(symbol, ()), day)) is None:
                return None
            total += units * close
        return total


class Point(NamedTuple):
    """One day of the chart."""

    day: date
    value: Decimal | None
    """None if anything that was held has no price yet."""
    invested: Decimal
    """The opening value and all that was paid since, less all that came back."""
    in_index: Decimal | None
    priced_value: Decimal | None = None
    """The worth of the holdings that have a price. None if something is held, and none has."""


@dataclass
class Measured:
    """The totals of the investments that could be measured, and the names of the others."""

    start: date
    end: date
    opening: Decimal = _ZERO
    closing: Decimal = _ZERO
    paid: Decimal = _ZERO
    sold: Decimal = _ZERO
    dividends: Decimal = _ZERO
    gains: dict[str, Decimal] = field(default_factory=dict)
    left_out: list[tuple[Investment, Reason]] = field(default_factory=list)
    """Without their moves."""
    uneven_bonuses: set[str] = field(default_factory=set)
    """Where the price fell for a bonus in one period, and its units came in another or never."""
    xirr_percent: Decimal | None = None
    index_closing: Decimal | None = None
    index_xirr_percent: Decimal | None = None
    points: list[Point] = field(default_factory=list)
    unpriced_in_chart: set[str] = field(default_factory=set)
    """Held on one of the chart's days, before its first known price."""


def close_on(closes: Closes, day: date) -> Decimal | None:
    """The last one on or before the day."""
    place = bisect_right(closes, day, key=lambda close: close[0])
    return closes[place - 1][1] if place else None


def xirr_percent(flows: Sequence[Flow]) -> Decimal | None:
    """None if no yearly rate explains the flows, as when they are all of one day."""
    by_day: defaultdict[date, Decimal] = defaultdict(Decimal)
    for day, cash in flows:
        by_day[day] += cash
    amounts = [(day, float(cash)) for day, cash in sorted(by_day.items()) if cash]
    if len(amounts) < 2:
        return None
    rate = pyxirr.xirr(amounts, silent=True, day_count=pyxirr.DayCount.ACT_365F)
    if rate is None or not -1 <= rate < _HIGHEST_RATE:
        return None
    return two_places(Decimal(rate * 100)) + 0  # adding 0 drops the sign of -0.00


def measure(
    investments: Sequence[Investment],
    market: Market,
    start: date | None,
    end: date,
    chart_days: Sequence[date] = (),
) -> Measured:
    """From the close of `start`, or else from the first payment, to the close of `end`."""
    result, counted = Measured(start or end, end), []
    for investment in investments:
        moves = [m for m in investment.moves if (start is None or start < m.day) and m.day <= end]
        before, after = investment.held_on(start) if start else {}, investment.held_on(end)
        if not (moves or before):
            continue
        opening, closing = market.worth(before, start or end), market.worth(after, end)
        reason = next((move.unknown for move in moves if move.unknown), None)
        if start and before and not any(LONG_AGO < m.day <= start for m in investment.moves):
            reason = "no_date"  # no record shows that the units were there by then
        if reason or opening is None or closing is None or after.keys() & market.unpriced_at_end:
            named = Investment(investment.account, investment.symbol)
            result.left_out.append((named, reason or "no_price"))
            continue
        gain = closing - opening + sum(move.cash for move in moves)
        result.gains[investment.symbol] = result.gains.get(investment.symbol, _ZERO) + gain
        result.opening, result.closing = result.opening + opening, result.closing + closing
        result.uneven_bonuses.update(_uneven_bonuses(investment, market, start or LONG_AGO, end))
        counted.append((before, moves))

    moves = sorted((move for _, own in counted for move in own), key=lambda move: move.day)
    result.paid = -sum((m.cash for m in moves if m.units > 0), _ZERO)
    result.sold = sum((m.cash for m in moves if m.kind == "sell"), _ZERO)
    result.dividends = sum((m.cash for m in moves if m.kind == "dividend"), _ZERO)
    if moves and not result.opening:
        result.start = moves[0].day
    flows = [(result.start, -result.opening), *((move.day, move.cash) for move in moves)]
    result.xirr_percent = xirr_percent([*flows, (end, result.closing)])

    days = sorted({result.start, end, *(day for day in chart_days if result.start < day < end)})
    held = zip(*(_units(before, own, days) for before, own in counted), strict=True)
    values = [_value(units, market, day) for day, units in zip(days, held, strict=False)]
    result.points = [*_points(days, values, flows, market.index)]
    result.unpriced_in_chart = {symbol for value in values for symbol in value.unpriced}
    if result.points and (in_index := result.points[-1].in_index) is not None:
        result.index_closing = two_places(in_index)
        result.index_xirr_percent = xirr_percent([*flows, (end, in_index)])
    return result


class _Value(NamedTuple):
    """What the holdings with a price were worth on a day, and the symbols of the others."""

    priced: Decimal
    unpriced: set[str]


def _value(investments: Sequence[Mapping[str, Decimal]], market: Market, day: date) -> _Value:
    priced, unpriced = _ZERO, set()
    for held in investments:
        for symbol, units in held.items():
            if (close := close_on(market.closes.get(symbol, ()), day)) is None:
                unpriced.add(symbol)
            else:
                priced += units * close
    return _Value(priced, unpriced)


def _units(
    opening: Mapping[str, Decimal], moves: Sequence[Move], days: Sequence[date]
) -> Iterator[dict[str, Decimal]]:
    """What one investment held on each day."""
    held, waiting = dict(opening), deque(moves)
    for day in days:
        while waiting and waiting[0].day <= day:
            move = waiting.popleft()
            held[move.symbol] = held.get(move.symbol, _ZERO) + move.units
        yield {symbol: units for symbol, units in held.items() if units}


def _points(
    days: Sequence[date], values: Sequence[_Value], flows: Sequence[Flow], index: Closes
) -> Iterator[Point]:
    """Each payment buys the index at that day's close, and each receipt sells it."""
    waiting, invested, units = deque(flows), _ZERO, _ZERO
    has_index = bool(close_on(index, days[0]))
    for day, (priced, unpriced) in zip(days, values, strict=False):
        while waiting and waiting[0][0] <= day:
            when, cash = waiting.popleft()
            invested -= cash
            if level := close_on(index, when):
                units -= cash / level
        level = close_on(index, day)
        in_index = units * level if has_index and level else None
        if unpriced:
            yield Point(day, None, invested, in_index, priced or None)
        else:
            yield Point(day, priced, invested, in_index, priced)


def _uneven_bonuses(
    investment: Investment, market: Market, start: date, end: date
) -> Iterator[str]:
    symbols = {move.symbol for move in investment.moves}
    for dividend in market.dividends:
        symbol, closed = dividend.symbol, dividend.book_close
        if not (symbol in symbols and closed and closed <= end and dividend.bonus_percent):
            continue
        if investment.held_on(closed - _DAY).get(symbol, _ZERO) * dividend.bonus_percent < 100:
            continue
        bonuses = (m.day for m in investment.moves if m.kind == "bonus" and m.symbol == symbol)
        came = next((day for day in bonuses if day >= closed), date.max)
        if (start < closed) != (start < came <= end):
            yield symbol
