"""The latest price of a security, and the latest value of an index."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field

from market import facts
from market.board import Stamp
from market.companies.untraded import no_longer_traded
from market.symbols.indices import INDICES, IndexName, index_named
from market.values import Security, State, Status
from messaging.replies import Button, Card
from messaging.words import Words, signed
from tools.arguments import Symbol, find_security, known_board
from tools.buttons import command_button, refresh_button
from tools.context import Public
from tools.dated import Dated, footer
from tools.definition import Risk, tool
from tools.families.market.fund_figures import (
    DebentureTerms,
    FundFigures,
    debenture_terms,
    fund_figures,
)
from tools.families.market.funds import OpenEndedNav, open_ended_nav
from tools.families.market.index_high import IndexHigh, index_high
from tools.families.market.year_range import YearRange, year_range
from tools.open_ended import find_open_ended
from tools.results import PublicRefusal


def movement(words: Words, change: Decimal | None, percent: Decimal | None) -> str:
    if change is None or percent is None:
        return words("price.change_unknown")
    arrow = "▲" if change > 0 else "▼" if change < 0 else "="
    return f"{arrow} {signed(change)} ({signed(percent)}%)"


def status_lines(words: Words, status: Status | None) -> list[str]:
    return [words(f"status.{status}")] if status in ("suspended", "delisted") else []


def untraded_line(words: Words, symbol: str, last_trade: dt.date | None) -> str:
    """For a security that is among `no_longer_traded`."""
    return words("untraded.warning", symbol=symbol, day=last_trade)


class StockPrice(YearRange, Dated):
    """A security's latest price, with the day's change, range and volume."""

    symbol: str
    name: str
    price: Annotated[Decimal, facts.money("price")]
    change: Annotated[Decimal | None, facts.money("change", "signed")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    previous_close: Annotated[Decimal | None, facts.money("previous_close")]
    high: Annotated[Decimal | None, facts.money("high", period="day")]
    low: Annotated[Decimal | None, facts.money("low", period="day")]
    volume: Annotated[int | None, facts.units("volume")]
    listing_status: Status | None
    no_longer_traded: bool = False
    """If so, the figures are those of its last day, and it has no current price."""
    market: State
    fund: FundFigures | None = None
    debenture: DebentureTerms | None = None

    def stamps(self) -> Sequence[Stamp]:
        return (self.stamp, *(self.fund.stamps() if self.fund else ()))

    def card(self, words: Words) -> Card:
        if self.no_longer_traded:
            lines = [
                untraded_line(words, self.symbol, self.stamp.day),
                words("untraded.last_price", price=words.rupees(self.price)),
            ]
        else:
            lines = [
                f"{words.rupees(self.price)}  {movement(words, self.change, self.change_percent)}",
                words("price.range", low=self.low, high=self.high),
                words("price.volume", volume=self.volume),
            ]
        lines += status_lines(words, self.listing_status)
        if particulars := self.fund or self.debenture:
            lines += ("", *particulars.lines(words))
        return Card(
            title=title(self.symbol, self.name),
            lines=tuple(lines),
            footer=footer(words, self.stamps()),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (
            refresh_button(words, "price", self.symbol),
            command_button(words, "chart", self.symbol),
            command_button(words, "alert", self.symbol),
            command_button(words, "sources"),
        )


def title(symbol: str, name: str) -> str:
    return symbol if name == symbol else f"{symbol} · {name}"


@tool(Risk.LOW)
async def get_stock_price(context: Public, symbol: Symbol) -> StockPrice | OpenEndedNav:
    """The latest price of one security listed on NEPSE, with the day's change, range and volume.

    Use it for today's, the current or the last closing price, and its distance from the 52-week
    high and low; and for any mutual fund's NAV and discount, even an open-ended one's. Do not use
    it for an index, for a price on an earlier date, for what a company does, or before a tool that
    finds the latest price itself. It needs a symbol or a company's name; if that is unknown or fits
    several, the error lists candidates to ask the user about.
    """
    if fund := await find_open_ended(context, symbol):
        return await open_ended_nav(context, fund)
    return await _price_of(context, await find_security(context, symbol))


@tool(Risk.LOW, offered=False, noted=True)
async def get_fund_nav(context: Public, symbol: Symbol) -> StockPrice | OpenEndedNav:
    """One fund's latest NAV. A closed-end fund's comes with its price and discount."""
    if fund := await find_open_ended(context, symbol):
        return await open_ended_nav(context, fund)
    price = await _price_of(context, await find_security(context, symbol))
    if price.fund is None:
        raise PublicRefusal("not_a_fund", symbol=price.symbol)
    return price


class _DebentureWithoutPrice(PublicRefusal):
    """Many are seldom traded, and their terms are known all the same."""

    def __init__(self, symbol: str, terms: DebentureTerms) -> None:
        super().__init__("no_price", symbol=symbol)
        self._terms = terms

    def card(self, words: Words) -> Card:
        return Card(lines=(*super().card(words).lines, "", *self._terms.lines(words)))


async def _price_of(context: Public, security: Security) -> StockPrice:
    quote = await context.exchange.quote(security)
    if quote is None:
        if security.status == "delisted":
            raise PublicRefusal("delisted", symbol=security.symbol)
        if terms := await debenture_terms(context, security, None):
            raise _DebentureWithoutPrice(security.symbol, terms)
        raise PublicRefusal("no_price", symbol=security.symbol)
    board, bar = context.exchange.last_known, quote.bar
    current = None if security.symbol in no_longer_traded(board) else quote
    return StockPrice(
        symbol=security.symbol,
        name=security.name,
        price=bar.close,
        change=bar.change,
        change_percent=bar.change_percent,
        previous_close=bar.previous_close,
        high=bar.high,
        low=bar.low,
        volume=bar.volume,
        listing_status=security.status,
        no_longer_traded=current is None,
        **dict(year_range(quote)),
        fund=await fund_figures(context, security, current),
        debenture=await debenture_terms(context, security, current),
        market=board.state(context.now),
        stamp=board.stamp(quote, context.now),
    )


class IndexValue(Dated):
    """An index's latest value, and the day's change."""

    index: IndexName
    value: Annotated[Decimal, facts.money("price")]
    change: Annotated[Decimal | None, facts.money("change", "signed")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    market: State

    def card(self, words: Words) -> Card:
        line = f"{words.show(self.value)}  {movement(words, self.change, self.change_percent)}"
        return Card(
            title=words(f"indices.{self.index}"),
            lines=(line,),
            footer=footer(words, self.stamps(), of_index=True),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        index = self.index.replace("_", " ")
        return (
            refresh_button(words, "index", index),
            command_button(words, "chart", f"{index} index"),
            command_button(words, "market"),
            command_button(words, "sources"),
        )


def _however_spelled(name: object) -> object:
    if not isinstance(name, str):
        return name
    if index := index_named(name):
        return index.name
    if "".join(filter(str.isdigit, name)) in ("30", "50") and "nepse" in name.casefold():
        raise PublicRefusal("index_only_proposed")
    raise PublicRefusal("unknown_index", asked=name[:80], indices=list(INDICES))


@tool(Risk.LOW)
async def get_index_value(
    context: Public,
    index: Annotated[
        IndexName,
        BeforeValidator(_however_spelled),
        Field(description="Leave it out for the main NEPSE index"),
    ] = "nepse",
    all_time_high: bool = False,
) -> IndexValue | IndexHigh:
    """The latest value and day's change of one of NEPSE's 17 indices.

    Use it for the NEPSE index or a sector's. Do not use it for a company, or for a foreign index.
    It needs nothing for the main index. NEPSE-50 and NEPSE-30 were only proposed and do not exist:
    say so, and offer the sensitive index, which is the nearest. With `all_time_high` it gives the
    highest close; call that all-time only if `is_all_time_high`.
    """
    if all_time_high:
        return await index_high(context, index)
    board = await known_board(context)
    quote = board.quotes.get(INDICES[index].symbol)
    if quote is None:
        raise PublicRefusal("no_price", symbol=INDICES[index].code)
    return IndexValue(
        index=index,
        value=quote.bar.close,
        change=quote.bar.change,
        change_percent=quote.bar.change_percent,
        market=board.state(context.now),
        stamp=board.stamp(quote, context.now),
    )
