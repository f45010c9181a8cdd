"""Shows how the user's own money has done over a period."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from math import isnan, nan
from typing import Annotated, get_args

from pydantic import Field

from market.board import Stamp
from market.companies import announcements
from market.companies.untraded import no_longer_traded
from market.prices import closes
from market.values import Source, two_places
from messaging import charts
from messaging.charts.shapes import Amounts, Frame, Line
from messaging.words import Words
from portfolio.books import Reference
from portfolio.entries import LONG_AGO
from portfolio.performance.investments import Investment, Reason, investments_in
from portfolio.performance.returns import Market, Measured, Point, measure
from portfolio.valuing.holdings import percent_of
from tools.accounts import compute, rows_of
from tools.arguments import Account, Day, Symbol
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.portfolio.past_prices import fetch_histories
from tools.families.portfolio.viewing.one_holding import account_and_symbol
from tools.families.portfolio.viewing.performance_result import (
    Contributor,
    IndexReturn,
    LaterComparison,
    LeftOut,
    Performance,
)
from tools.open_ended import fetch_open_ended
from tools.periods import find_subject
from tools.results import Refusal

_CHART_DAYS = 150
_RECENT = dt.timedelta(days=14)
"""An older close does not stand for a day's price without a warning."""
_CHART_WEIGHT = 20
"""Valuing one investment on all the chart's days takes as long as replaying so many rows."""


@tool(Risk.MEDIUM)
async def get_performance(
    context: Personal,
    account: Account | None = None,
    start: Annotated[Day | None, Field(description="Measured from this day's close")] = None,
    end: Day | None = None,
    symbol: Annotated[Symbol | None, Field(description="Measures only this holding")] = None,
) -> Performance:
    """How the user's own money has done: XIRR, total return with dividends, the same cash in the
    NEPSE index, and each holding's contribution. The user is also shown a chart.

    Use it for "what is my return" or "did I beat NEPSE". Do not use it for what they hold now, or
    for one security's price history. It needs nothing: with no dates, it runs from the first
    purchase to today.
    """
    end = min(end or context.today, context.today)
    if start and start > end:
        raise Refusal("backwards_period", start=start, end=end)
    account, symbol = await account_and_symbol(context, account, symbol)
    rows = await rows_of(context, account)
    reference = await Reference.read(context.database, await context.exchange.board())
    investments = await compute(len(rows), investments_in, rows, reference)
    if symbol:
        investments = [i for i in investments if any(move.symbol == symbol for move in i.moves)]
        if not investments:
            raise Refusal("no_holding_to_measure", symbol=symbol)
    dated = (move.day for i in investments for move in i.moves if move.day != LONG_AGO)
    first = min(dated, default=end)
    if start and start <= first:
        start = None  # so that the first purchase counts at what was paid
    market, days = await _market(context, investments, start or min(first, end), end)
    size = len(rows) + _CHART_WEIGHT * len(investments)
    measured = await compute(size, measure, investments, market, start, end, days)
    at_end = {s for i in investments if i.symbol in measured.gains for s in i.held_on(end)}
    stamps = _stamps(context, market, at_end, end)
    old = {s: stamp.day for s, stamp in stamps.items() if stamp.stale and stamp.day < end}
    warnings = [
        *_old_price_warnings(context.words, measured, market, old),
        *_warnings(context.words, measured, market, investments),
    ]
    dated_by = [*stamps.values()] or _last_stamp(context, market, end)
    result = _result(account, measured, dated_by, warnings).model_copy(
        update={"symbol": symbol, "oldest_stale_price": min(old.values(), default=None)}
    )
    if measured.gains and market.index and measured.start < (since := market.index[0][0]) < end:
        later, _ = await _market(context, investments, since, end)
        part = await compute(size, measure, investments, later, since, end)
        result = result.model_copy(update={"since_index_begins": _comparison(part, measured)})
    if len(measured.points) < 2:
        return result
    # Past the last price, a line would run flat as if nothing had moved.
    priced_until = max(old.values()) if old and old.keys() == at_end else end
    index_until = market.index[-1][0] if market.index else end
    png = await charts.draw(_chart(context.words, result, measured, priced_until, index_until))
    return result.model_copy(update={"png": png})


async def _market(
    context: Personal, investments: Sequence[Investment], start: dt.date, end: dt.date
) -> tuple[Market, list[dt.date]]:
    """The prices at both ends and on the chart's days, and those days."""
    database, board = context.database, context.exchange.last_known
    symbols = sorted({move.symbol for i in investments for move in i.moves})
    if not symbols:
        return Market({}, ()), []
    await fetch_open_ended(context, symbols)
    nepse = await find_subject(context, "nepse")
    listed = [board.securities[symbol] for symbol in symbols if symbol in board.securities]
    await fetch_histories(context, [nepse, *listed])
    index = await closes.between(database, nepse.symbol, start, end)
    index |= await closes.latest_by(database, board, nepse.symbol, start, end)
    # With a step of whole weeks, every day could be a Saturday.
    step = (end - start).days // _CHART_DAYS + 1
    step += step % 7 == 0
    days = [start + dt.timedelta(days=n) for n in range(0, (end - start).days, step)]
    found = {}
    for symbol in symbols:
        own = await closes.on_days(database, symbol, days)
        own |= await closes.latest_by(database, board, symbol, start, end)
        found[symbol] = sorted(own.items())
    newest = max((own[-1][0] for own in found.values() if own), default=end)
    days += [newest, max(index, default=end)]  # where the chart's lines end, if prices are old
    stopped = no_longer_traded(board)
    dead = frozenset(s for s in symbols if s in stopped and (stopped[s] or LONG_AGO) < end)
    dividends = await announcements.dividends_of(database, *symbols)
    return Market(found, sorted(index.items()), dividends, dead), days


def _source(context: Personal) -> Source:
    quotes = context.exchange.last_known.quotes.values()
    made_up = context.settings.market == "demo" or any(quote.source == "demo" for quote in quotes)
    return "demo" if made_up else "both"


def _stamps(context: Personal, market: Market, held: set[str], end: dt.date) -> dict[str, Stamp]:
    """Of the price that each holding is valued at in the end."""
    board, source, stamps = context.exchange.last_known, _source(context), {}
    for symbol in sorted(held):
        quote = board.quotes.get(symbol)
        if quote and symbol in board.open_ended and quote.bar.day <= end:
            stamps[symbol] = board.stamp(quote, context.now)
        elif quote and end == context.today:
            stamps[symbol] = replace(board.stamp(quote, context.now), source=source)
        elif known := market.closes[symbol]:
            day = known[-1][0]
            stamps[symbol] = Stamp(day, None, source, end - day > _RECENT, context.today - day)
    return stamps


def _last_stamp(context: Personal, market: Market, end: dt.date) -> list[Stamp]:
    """For a period that ends with nothing held."""
    last_days = [known[-1][0] for known in (market.index, *market.closes.values()) if known]
    return [
        Stamp(day, None, _source(context), end - day > _RECENT, context.today - day)
        for day in last_days[:1]
    ]


def _result(
    account: str | None, measured: Measured, stamps: list[Stamp], warnings: list[str]
) -> Performance:
    put_in, back = measured.opening + measured.paid, measured.sold + measured.dividends
    gain = two_places(measured.closing + back - put_in)
    in_index = None
    if measured.index_closing is not None:
        index_gain = two_places(measured.index_closing + back - put_in)
        in_index = IndexReturn(
            end_value=measured.index_closing,
            gain=index_gain,
            return_percent=percent_of(index_gain, put_in),
            xirr_percent=measured.index_xirr_percent,
        )
    ranked = sorted(measured.gains.items(), key=lambda item: (-item[1], item[0]))
    counted = bool(ranked)
    return Performance(
        account=account,
        start=measured.start,
        end=measured.end,
        days=(measured.end - measured.start).days,
        xirr_percent=measured.xirr_percent,
        total_gain=gain if counted else None,
        total_return_percent=percent_of(gain, put_in),
        start_value=two_places(measured.opening),
        cash_paid=two_places(measured.paid),
        cash_from_sales=two_places(measured.sold),
        dividends_before_tax=two_places(measured.dividends),
        end_value=two_places(measured.closing),
        same_cash_in_nepse=in_index,
        gain_over_nepse=gain - in_index.gain if in_index else None,
        contributors=[Contributor(symbol=s, gain=two_places(amount)) for s, amount in ranked],
        left_out=[
            LeftOut(symbol=i.symbol, account=i.account, reason=why) for i, why in measured.left_out
        ],
        warnings=warnings,
        dated=stamps if counted else [],
    )


def _comparison(part: Measured, whole: Measured) -> LaterComparison | None:
    """None unless it covers only holdings that the whole period's figures cover too."""
    result = _result(None, part, [], [])
    if result.same_cash_in_nepse is None or part.gains.keys() - whole.gains.keys():
        return None
    return LaterComparison(
        start=result.start,
        return_percent=result.total_return_percent,
        same_cash_in_nepse=result.same_cash_in_nepse,
    )


def _warnings(
    words: Words, measured: Measured, market: Market, investments: Sequence[Investment]
) -> Iterator[str]:
    several = len({investment.account for investment in investments}) > 1
    for reason in get_args(Reason):
        named = [
            f"{i.symbol} ({i.account})" if several else i.symbol
            for i, why in measured.left_out
            if why == reason
        ]
        if named:
            yield words(f"performance.{reason}", symbols=sorted(named))
        if named and reason == "no_date":
            symbol = min(i.symbol for i, why in measured.left_out if why == reason)
            yield from words("performance.how_to_date", symbol=symbol).splitlines()
    if measured.uneven_bonuses:
        yield words("performance.uneven_bonus", symbols=sorted(measured.uneven_bonuses))
    start = measured.start
    opened = {s for i in investments if i.symbol in measured.gains for s in i.held_on(start)}
    old = [s for s in opened if not any(start - _RECENT <= d <= start for d, _ in market.closes[s])]
    if measured.opening and old:
        yield words("performance.old_price", symbols=sorted(old))
    if measured.gains and measured.index_closing is None:
        yield words("performance.no_index")
    if measured.unpriced_in_chart:
        dashed = any(p.value is None and p.priced_value for p in measured.points)
        key = "performance.chart_part" if dashed else "performance.chart_gap"
        yield words(key, symbols=sorted(measured.unpriced_in_chart))


def _old_price_warnings(
    words: Words, measured: Measured, market: Market, old: Mapping[str, dt.date]
) -> Iterator[str]:
    """`old` has the day of each stale price that the value at the end rests on."""
    if old:
        key = "old_end_price" if len({*old.values()}) == 1 else "old_end_prices"
        yield words(f"performance.{key}", day=min(old.values()), symbols=sorted(old))
        if measured.xirr_percent is not None:
            yield words("performance.xirr_on_old_prices")
    if measured.index_closing is not None and measured.end - market.index[-1][0] > _RECENT:
        yield words("performance.old_index", day=market.index[-1][0])


def _chart(
    words: Words,
    result: Performance,
    measured: Measured,
    priced_until: dt.date,
    index_until: dt.date,
) -> Amounts:
    def line(name: str, amount_of: Callable[[Point], Decimal | None], until: dt.date) -> Line:
        # The drawing breaks a line at a NaN, where it would join the two sides of a missing day.
        amounts = ((p.day, amount_of(p) if p.day <= until else None) for p in measured.points)
        points = tuple((day, nan if amount is None else float(amount)) for day, amount in amounts)
        return Line(words(f"performance.line_{name}"), points)

    def is_blank(drawn: Line) -> bool:
        return all(isnan(amount) for _, amount in drawn.points)

    part = line("priced", lambda p: p.priced_value if p.value is None else None, priced_until)
    index = line("index", lambda p: p.in_index, index_until)
    frame = Frame(
        result.title(words), result.gain_line(words), *footer(words, result.dated) or [""]
    )
    return Amounts(
        frame,
        value=line("value", lambda p: p.value, priced_until),
        invested=line("invested", lambda p: p.invested, measured.end),
        benchmark=index._replace(points=()) if is_blank(index) else index,
        part_of_value=None if is_blank(part) else part,
    )
