"""Shows the user what they hold, what it cost, and what it is worth."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Annotated, TypeAlias

from pydantic import Field

from market.board import Stamp
from market.companies import announcements
from market.companies.untraded import no_longer_traded
from market.values import Quote
from messaging import charts
from messaging.charts.shapes import Bars, Frame, Share
from messaging.words import Words
from portfolio.books import Book, Reference
from portfolio.valuing.appraisal import Appraisal, Prices, appraise, appraise_rows
from portfolio.valuing.holdings import Holding, holdings_of, percent_of, sum_of_known
from portfolio.valuing.valuation import Valued
from tools.accounts import compute, doubt_lines, rows_of
from tools.arguments import Account, Symbol
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.portfolio.viewing.awaiting_listing import (
    awaiting_listing,
)
from tools.families.portfolio.viewing.holding_lines import View
from tools.families.portfolio.viewing.holdings_result import (
    Portfolio,
)
from tools.families.portfolio.viewing.one_holding import account_and_symbol, one_holding
from tools.families.sums.calculators import tax_warnings
from tools.open_ended import fetch_open_ended, valued_at_nav_lines

_Appraiser: TypeAlias = Callable[[Prices], Awaitable[Appraisal]]

_BARS = 11
_PATIENCE_SECONDS = 10


@tool(Risk.MEDIUM)
async def get_portfolio(
    context: Personal,
    account: Account | None = None,
    chart: Annotated[
        bool, Field(description="Also send the user a chart of the allocation")
    ] = False,
    symbol: Annotated[
        Symbol | None, Field(description="Adds this holding's lots, trades and accounts")
    ] = None,
    view: Annotated[View | None, Field(description="The order of the user's card")] = None,
) -> Portfolio:
    """The user's own holdings: quantity, WACC, cash invested, value, gains, and what a sale nets.

    Use it for "my portfolio", their real profit, what selling a whole holding today would bring
    after fees and tax, and the days until a lot is long-term. Do not use it for a price alone, and
    it cannot read anyone else's. It needs nothing; without an account it adds up all, and
    "buwa, didi" adds up those. Gains are against cash invested, and count pending bonus shares.
    Pass on its warnings.
    """
    account, symbol = await account_and_symbol(context, account, symbol)
    rows = await rows_of(context, account)
    reference = await Reference.read(context.database, await context.exchange.board())
    at_prices = partial(compute, len(rows), appraise_rows, rows, reference)
    whole = await _portfolio(context, {row[0] for row in rows}, at_prices, account, chart)
    asked = await one_holding(context, rows, reference, symbol, whole.holdings) if symbol else None
    more = {"asked_about": asked, "awaiting_listing": await awaiting_listing(context, account)}
    return whole.model_copy(update={"view": view, **more})


async def portfolio_of(context: Personal, books: Sequence[Book]) -> Portfolio:
    """For a caller that has worked out the user's books already."""
    symbols = {symbol for book in books for symbol in book.positions}

    async def at_prices(prices: Prices) -> Appraisal:
        return await asyncio.to_thread(appraise, books, prices)

    return await _portfolio(context, symbols, at_prices, account=None, chart=False)


async def _portfolio(
    context: Personal, symbols: set[str], at_prices: _Appraiser, account: str | None, chart: bool
) -> Portfolio:
    await fetch_open_ended(context, symbols)
    appraisal, quotes = await _appraised(context, symbols, at_prices)
    stopped = no_longer_traded(context.exchange.last_known)
    valued, parts = appraisal.valued, appraisal.parts
    holdings = holdings_of(parts, quotes, context.today)
    total = sum_of_known(holding.market_value for holding in holdings)

    board = context.exchange.last_known
    stamps = [board.stamp(quotes[h.symbol], context.now) for h in holdings if h.symbol in quotes]
    latest = max((stamp.day for stamp in stamps if stamp.of_prices), default=None)
    gains = [h.unrealised_gain for h in holdings if h.unrealised_gain is not None]
    gain = sum_of_known(holding.unrealised_gain for holding in holdings)
    at_stake = sum_of_known(h.invested for h in holdings if h.unrealised_gain is not None)
    current = [h for h in holdings if h.date in (latest, None) or h.symbol in board.open_ended]
    todays_gain = sum_of_known(holding.todays_gain for holding in current)
    before_today = sum_of_known(
        (h.quantity + h.pending_bonus_units) * h.price - h.todays_gain
        for h in current
        if h.price and h.todays_gain is not None
    )
    dividends_stamp = await context.exchange.stamp_of("dividends")
    return Portfolio(
        account=(", ".join(valued) or None) if account else None,
        market_value=total,
        pending_bonus_value=sum_of_known(part.pending_value for part in parts),
        value_with_pending_bonus=sum_of_known(h.value_with_pending_bonus for h in holdings),
        invested=sum_of_known(h.invested if h.price else None for h in holdings),
        invested_in_unpriced=sum_of_known(h.invested for h in holdings if not h.price),
        value_of_unknown_cost=sum_of_known(h.value_of_unknown_cost for h in holdings if h.price),
        unrealised_gain=gain,
        unrealised_gain_percent=percent_of(gain, at_stake),
        todays_gain=todays_gain,
        todays_gain_percent=percent_of(todays_gain, before_today),
        realised_gain=appraisal.realised_gain,
        realised_taxable_gain=appraisal.taxable_gain,
        taxable_gain_by_fiscal_year=appraisal.taxable_gain_by_fiscal_year,
        tax_on_sales=appraisal.tax,
        dividends_before_tax=appraisal.dividends,
        interest_before_tax=appraisal.interest,
        sale_would_net=sum_of_known(holding.sale_would_net for holding in holdings),
        value_by_account={name: sum_of_known(v.value for v in vs) for name, vs in valued.items()},
        holdings_count=len(holdings),
        holdings_in_gain=sum(one > 0 for one in gains) if gain is not None else None,
        holdings_in_loss=sum(one < 0 for one in gains) if gain is not None else None,
        bonuses_known_up_to=dividends_stamp.day if dividends_stamp else None,
        unpriced=[holding.symbol for holding in holdings if holding.price is None],
        no_longer_traded=[holding.symbol for holding in holdings if holding.symbol in stopped],
        warnings=_warnings(context, appraisal),
        holdings=holdings,
        dated=stamps,
        png=await _allocation(context.words, holdings, stamps) if chart and total else None,
    )


async def _appraised(
    context: Personal, symbols: set[str], at_prices: _Appraiser
) -> tuple[Appraisal, dict[str, Quote]]:
    """With the quotes that it used. Only the first pass shows which are held and lack one."""
    board = context.exchange.last_known
    dividends = await announcements.dividends_of(context.database, *symbols)

    def usable() -> dict[str, Quote]:
        trading = symbols - no_longer_traded(board).keys()
        return {symbol: board.quotes[symbol] for symbol in trading if symbol in board.quotes}

    def prices(quotes: dict[str, Quote]) -> Prices:
        bars = {symbol: quote.bar for symbol, quote in quotes.items()}
        return Prices(bars, dividends, context.exchange.rules, context.today)

    appraisal = await at_prices(prices(quotes := usable()))
    await _fetch_quotes(
        context, {p.position.symbol for p in appraisal.parts if p.position.quantity}
    )
    if (fetched := usable()).keys() == quotes.keys():
        return appraisal, quotes
    return await at_prices(prices(fetched)), fetched


async def _fetch_quotes(context: Personal, symbols: set[str]) -> None:
    """Fetches, within a time limit, the quotes of securities that are missing from the board."""
    board = context.exchange.last_known
    missing = [
        board.securities[s] for s in symbols if s in board.securities and s not in board.quotes
    ]
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await asyncio.gather(*map(context.exchange.quote, missing))


def _warnings(context: Personal, appraisal: Appraisal) -> list[str]:
    words, rules, parts = context.words, context.exchange.rules, appraisal.parts
    lines = [*_about_prices(context, parts), *doubt_lines(words, appraisal.warnings)]
    if unrecorded := sorted({part.position.symbol for part in parts if part.bonuses.unrecorded}):
        lines.append(words("portfolio.unrecorded_bonus", symbols=unrecorded))
    if unsure := sorted({part.position.symbol for part in parts if part.bonuses.perhaps_in_file}):
        lines.append(words("portfolio.bonus_perhaps_in_file", symbols=unsure))
    if appraisal.unknown_sales:
        lines.append(words("portfolio.unknown_sales", count=appraisal.unknown_sales))
    return lines + sorted(
        {w for age in appraisal.ages for w in tax_warnings(words, rules, context.today, age)}
    )


def _about_prices(context: Personal, parts: Sequence[Valued]) -> Iterator[str]:
    words, board = context.words, context.exchange.last_known
    stopped = no_longer_traded(board)
    unvalued = {part.position.symbol for part in parts if part.value is None}
    if unpriced := sorted(unvalued - stopped.keys()):
        yield words("portfolio.unpriced", symbols=unpriced)
    if gone := sorted(unvalued & stopped.keys()):
        named = [
            words("portfolio.last_traded", symbol=s, day=stopped[s]) if stopped[s] else s
            for s in gone
        ]
        yield words("portfolio.no_longer_traded", symbols=named)
    counted = sorted({part.position.symbol for part in parts} - unvalued)
    yield from valued_at_nav_lines(context, counted)
    listed = [board.securities[symbol] for symbol in counted if symbol in board.securities]
    if suspended := [security.symbol for security in listed if security.status == "suspended"]:
        yield words("portfolio.suspended", symbols=suspended)


async def _allocation(words: Words, holdings: Sequence[Holding], stamps: Sequence[Stamp]) -> bytes:
    shares = [(h.symbol, h.allocation_percent) for h in holdings if h.allocation_percent]
    if len(shares) > _BARS + 1:
        shares[_BARS:] = [
            (words("sectors.others"), sum((p for _, p in shares[_BARS:]), Decimal(0)))
        ]
    bars = tuple(Share(name, float(percent), words.rate(percent)) for name, percent in shares)
    frame = Frame(words("portfolio.title"), words("portfolio.allocation"), *footer(words, stamps))
    return await charts.draw(Bars(frame, bars))
