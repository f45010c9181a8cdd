"""Funds' NAVs: the closed-end ones ranked by discount, and the open-ended ones."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from market.companies import announcements
from market.funds import navs
from market.values import Security
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import Page, known_board
from tools.buttons import command_button, refresh_button
from tools.context import Public
from tools.dated import Dated, footer
from tools.definition import Risk, tool
from tools.families.market import fund_figures
from tools.guide.buttons import article_button
from tools.results import PublicRefusal, Result

_PAGE = 10
_DORMANT = dt.timedelta(days=30)
"""A fund that has not traded for so long has most likely matured."""
_TOO_OLD_TO_RANK = dt.timedelta(days=90)


class RankedFund(BaseModel):
    """A closed-end fund's price against its NAV. The discount is negative for a premium."""

    rank: Annotated[int, facts.number()]
    symbol: str
    price: Annotated[Decimal, facts.money("price")]
    date: dt.date
    nav: Annotated[Decimal, facts.money("nav")]
    nav_date: dt.date
    discount_percent: Annotated[Decimal, facts.percent("nav_discount")]


class FundRanking(Result):
    """A page of the closed-end funds, the deepest discount to NAV first."""

    funds: list[RankedFund]
    total: Annotated[int, facts.number()]
    warnings: list[str]
    has_next_page: bool
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        lines: list[str] = []
        for fund in self.funds:
            against = fund_figures.against_nav(words, fund.discount_percent)
            figures = words("funds.row", price=fund.price, nav=fund.nav, day=str(fund.nav_date))
            lines += (f"{fund.rank}. {fund.symbol}: {against}", figures)
        return Card(
            title=words("funds.ranking", count=self.total),
            lines=(*lines, "", *self.warnings, words("funds.no_promise")),
            footer=footer(words, self.dated),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (Button.running(words("funds.open_ended"), "nav open"),)


@tool(Risk.LOW, offered=False, noted=True)
async def rank_closed_end_funds(context: Public, page: Page = 1) -> FundRanking:
    """The closed-end funds by their discount to NAV, ten to a page."""
    return await rank_funds(context, page)


async def rank_funds(context: Public, page: int) -> FundRanking:
    board, words = await known_board(context), context.words
    await context.exchange.fetch_announcements(navs.CLOSED_END, "dividends")
    known = await navs.latest_closed_end(context.database)
    warnings = await fund_figures.failing_lines(context, navs.CLOSED_END)
    latest = max((quote.bar.day for _, quote in board.quoted()), default=context.today)
    trading = {
        security.symbol: quote
        for security, quote in board.quoted()
        if (security.instrument == "mutual_fund" or security.symbol in known)
        and latest - quote.bar.day <= _DORMANT
    }
    pairs = [
        (known[symbol], quote)
        for symbol, quote in trading.items()
        if symbol in known and quote.bar.day - known[symbol].day <= _TOO_OLD_TO_RANK
    ]
    if not pairs:
        raise PublicRefusal("navs_failing" if warnings else "no_navs")
    pairs.sort(key=lambda pair: (-pair[0].discount_percent(pair[1].bar.close), pair[1].symbol))
    first = (page - 1) * _PAGE
    if not (shown := pairs[first : first + _PAGE]):
        raise PublicRefusal("no_such_page", page=page)

    dividends = await announcements.dividends_of(context.database, *(q.symbol for _, q in shown))
    doubts = {
        "funds.some_far_apart": [q.symbol for n, q in shown if fund_figures.is_far_apart(n, q)],
        "funds.book_closed": [
            q.symbol for n, q in shown if fund_figures.book_closed_between(n, q, dividends)
        ],
        "funds.left_out": sorted(trading.keys() - {quote.symbol for _, quote in pairs}),
    }
    warnings += (words(key, symbols=symbols) for key, symbols in doubts.items() if symbols)
    return FundRanking(
        funds=[
            RankedFund(
                rank=rank,
                symbol=quote.symbol,
                price=quote.bar.close,
                date=quote.bar.day,
                nav=nav.value,
                nav_date=nav.day,
                discount_percent=nav.discount_percent(quote.bar.close),
            )
            for rank, (nav, quote) in enumerate(shown, first + 1)
        ],
        total=len(pairs),
        warnings=warnings,
        has_next_page=len(pairs) > first + _PAGE,
        dated=[
            *(board.stamp(quote, context.now) for _, quote in shown),
            *(fund_figures.closed_end_stamp(context, nav.day) for nav, _ in shown),
        ],
    )


class OpenEndedNav(Dated):
    """An open-ended fund's latest NAV, at which its manager sells and buys back units."""

    symbol: str
    name: str
    nav: Annotated[Decimal, facts.money("nav")]
    price: Annotated[Decimal, facts.money("price")]
    """The same as the NAV, since it is not traded on NEPSE."""
    warnings: list[str]

    def card(self, words: Words) -> Card:
        line = words("funds.nav", nav=self.nav, day=self.stamp.day)
        return Card(
            title=f"{self.symbol} · {self.name}",
            lines=(line, words("funds.from_the_manager"), *self.warnings),
            footer=footer(words, self.stamps()),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (
            refresh_button(words, "nav", self.symbol),
            Button.running(words("funds.open_ended"), "nav open"),
            article_button(words, "sip"),
        )


async def open_ended_nav(context: Public, fund: Security) -> OpenEndedNav:
    board = context.exchange.last_known
    warnings = await fund_figures.failing_lines(context, navs.OPEN_ENDED)
    if (quote := board.quotes.get(fund.symbol)) is None:
        raise PublicRefusal("navs_failing" if warnings else "no_nav", symbol=fund.symbol)
    return OpenEndedNav(
        symbol=fund.symbol,
        name=fund.name,
        nav=quote.bar.close,
        price=quote.bar.close,
        warnings=warnings,
        stamp=board.stamp(quote, context.now),
    )


class OpenEndedRow(BaseModel):
    """An open-ended fund's latest NAV."""

    symbol: str
    name: str
    nav: Annotated[Decimal, facts.money("nav")]
    nav_date: dt.date


class OpenEndedFunds(Result):
    """Every open-ended fund whose NAV is known."""

    funds: list[OpenEndedRow]
    warnings: list[str]
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        rows = (f"{f.symbol}: {words.rupees(f.nav)} ({f.nav_date})" for f in self.funds)
        return Card(
            title=words("funds.open_ended_title"),
            lines=(*rows, "", words("funds.from_the_manager"), *self.warnings),
            footer=footer(words, self.dated),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return Button.running(words("funds.closed_end"), "nav"), command_button(words, "sip")


@tool(Risk.LOW, offered=False, noted=True)
async def list_open_ended_funds(context: Public) -> OpenEndedFunds:
    """Each open-ended fund's latest NAV."""
    await context.exchange.fetch_announcements(navs.OPEN_ENDED)
    board = context.exchange.last_known
    warnings = await fund_figures.failing_lines(context, navs.OPEN_ENDED)
    quotes = [board.quotes[symbol] for symbol in sorted(board.open_ended) if symbol in board.quotes]
    if not quotes:
        raise PublicRefusal("navs_failing" if warnings else "no_navs")
    return OpenEndedFunds(
        funds=[
            OpenEndedRow(
                symbol=q.symbol,
                name=board.open_ended[q.symbol],
                nav=q.bar.close,
                nav_date=q.bar.day,
            )
            for q in quotes
        ],
        warnings=warnings,
        dated=[board.stamp(quote, context.now) for quote in quotes],
    )


async def newest_navs(context: Public) -> dict[str, Stamp | None]:
    """The date and origin of each source's newest NAV, by the source's name."""
    board = context.exchange.last_known
    days = [nav.day for nav in (await navs.latest_closed_end(context.database)).values()]
    quotes = [board.quotes[symbol] for symbol in board.open_ended if symbol in board.quotes]
    newest = max(quotes, key=lambda quote: quote.bar.day, default=None)
    return {
        navs.CLOSED_END: fund_figures.closed_end_stamp(context, max(days)) if days else None,
        navs.OPEN_ENDED: board.stamp(newest, context.now) if newest else None,
    }
