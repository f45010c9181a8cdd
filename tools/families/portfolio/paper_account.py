"""How a practice account and its orders stand."""

import asyncio
import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market import facts
from market.board import Stamp
from market.companies import announcements, profiles
from market.companies.untraded import no_longer_traded
from market.values import two_places
from messaging.replies import Button, Card
from messaging.words import Phrase, Words
from portfolio.paper import orders
from portfolio.paper.account import Account, Credit, Order, Status
from portfolio.paper.dividends import earned_by
from portfolio.paper.market import session_for
from tools.arguments import Page, Side, Symbol, find_security
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.results import Refusal, Result

_ORDERS_SHOWN = 8
_DIVIDENDS_SHOWN = 6


def _in_full(number: object) -> object:
    return f"ORD-{str(number).strip().upper().removeprefix('ORD').removeprefix('-')}"


OrderId = Annotated[
    str,
    Field(pattern=r"^ORD-[0-9]{1,15}$", description="Such as ORD-4821"),
    BeforeValidator(_in_full),
]


class OrderRow(BaseModel):
    """One practice order."""

    order_id: str
    side: Side
    symbol: str
    quantity: Annotated[int, facts.units("quantity")]
    limit_price: Annotated[Decimal, facts.money("trade_price")]
    status: Status
    trading_day: dt.date
    reserved_cash: Annotated[Decimal, facts.money("net")]
    fill_price: Annotated[Decimal | None, facts.money("trade_price")]
    fees: Annotated[Decimal | None, facts.money("fees")]
    tax: Annotated[Decimal | None, facts.money("tax")]
    net_amount: Annotated[Decimal | None, facts.money("net")]

    @classmethod
    def of(cls, order: Order) -> Self:
        return cls.model_validate(
            vars(order)
            | {
                "order_id": orders.number_of(order),
                "trading_day": order.session,
                "reserved_cash": order.reserved if order.status == "open" else 0,
                "net_amount": abs(order.cash_moved) if order.fill_price else None,
            }
        )

    def lines(self, words: Words) -> Iterator[str]:
        values = dict(self) | {"side": Phrase(f"paper.{self.side}"), "day": self.trading_day}
        yield words("paper.order", **values)
        yield words(f"paper.{self.status}", **values)
        if self.fill_price:
            yield words(f"paper.bill_{self.side}", **values)


class Practice(Result):
    """A result about the practice account, which is always labelled as such."""

    practice: bool = True

    def labels(self, words: Words) -> tuple[str, ...]:
        return (words("paper.practice"),)


async def read_account(context: Personal, connection: AsyncConnection) -> Account:
    """Its orders alone. `with_dividends` completes it, once the connection is given back."""
    calendar = context.exchange.last_known.calendar
    return await orders.account_of(connection, context.user, context.now, calendar)


async def with_dividends(context: Personal, account: Account, *, fetch: bool = True) -> Account:
    """The account with what its holdings have earned. `fetch` first asks for new notices."""
    symbols = {order.symbol for order in account.orders if order.status == "filled"}
    if not symbols:
        return account
    if fetch:
        await context.exchange.fetch_announcements("dividends")
    declared = await announcements.dividends_of(context.database, *symbols)
    pars = await profiles.par_values(context.database)
    earned = await asyncio.to_thread(earned_by, account, declared, pars, context.today)
    return replace(account, credits=earned)


class PaperHolding(BaseModel):
    """One security that the practice account holds."""

    symbol: str
    quantity: Annotated[int, facts.units("quantity")]
    free_to_sell: Annotated[int, facts.units("quantity")]
    wacc: Annotated[Decimal | None, facts.money("cost")]
    price: Annotated[Decimal | None, facts.money("price")]


class PaperDividend(BaseModel):
    """What one book close gave a practice holding."""

    symbol: str
    book_close: Annotated[dt.date, facts.day("book_close")]
    cash_before_tax: Annotated[Decimal, facts.money("dividend")]
    bonus_units: Annotated[int, facts.units("quantity")]
    tax: Annotated[Decimal, facts.money("tax")]
    bonus_is_pending: bool = False
    """Its bonus shares count in the total value, but cannot be sold until they are listed."""

    @classmethod
    def of(cls, credit: Credit) -> Self:
        pending = bool(credit.bonus_units and not credit.listed_on)
        return cls(**vars(credit), cash_before_tax=credit.cash, bonus_is_pending=pending)

    def lines(self, words: Words) -> Iterator[str]:
        yield words("paper.dividend", **dict(self))
        if self.bonus_is_pending:
            yield words("paper.bonus_pending")


class PaperAccount(Practice):
    """The practice account's cash, holdings and orders."""

    free_cash: Annotated[Decimal, facts.money("net")]
    reserved_cash: Annotated[Decimal, facts.money("net")]
    unsettled_cash: Annotated[Decimal, facts.money("net")]
    total_value: Annotated[Decimal | None, facts.money("value")]
    holdings: list[PaperHolding]
    no_longer_traded: list[str] = Field(default_factory=list)
    """Holdings that are left out of the total value."""
    orders: list[OrderRow]
    """Open ones first, and then the newest."""
    has_next_page: bool = False
    dividends: list[PaperDividend] = Field(default_factory=list)
    """Newest first. The cash and holdings above include them."""
    value_with_dividends: Annotated[Decimal | None, facts.money("value")] = None
    """The same as the total value, which includes them."""
    has_orders: bool = Field(exclude=True)
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        lines = [
            words("paper.total", amount=self.total_value),
            words("paper.free_cash", amount=self.free_cash),
        ]
        for name in ("reserved_cash", "unsettled_cash"):
            if amount := getattr(self, name):
                lines.append(words(f"paper.{name}", amount=amount))
        lines += [""] * bool(self.holdings)
        lines += (words("paper.holding", **dict(holding)) for holding in self.holdings)
        if self.no_longer_traded:
            lines.append(words("paper.no_longer_traded", symbols=self.no_longer_traded))
        if self.dividends:
            lines += ("", words("paper.dividends_included"))
            latest = self.dividends[:_DIVIDENDS_SHOWN]
            lines += (line for dividend in latest for line in dividend.lines(words))
            if older := len(self.dividends) - len(latest):
                lines.append(words("common.and_more", count=older))
        shown = self.orders[:_ORDERS_SHOWN]
        lines += (line for order in shown for line in ("", *order.lines(words)))
        if more := len(self.orders) - len(shown):
            lines.append(words("common.and_more", count=more))
        if not shown:
            lines += ("", words("paper.none_like_that" if self.has_orders else "paper.no_orders"))
        return Card(
            title=words("paper.title"),
            lines=tuple(lines),
            footer=(*self.labels(words), *footer(words, self.dated)),
            buttons=tuple(
                Button.running(f"✕ {order.order_id}", f"paper cancel {order.order_id}")
                for order in shown
                if order.status == "open"
            ),
        )


@tool(Risk.MEDIUM)
async def find_orders(
    context: Personal,
    order_id: OrderId | None = None,
    status: Status | None = None,
    symbol: Symbol | None = None,
    page: Page = 1,
) -> PaperAccount:
    """The user's practice account: its orders, virtual cash and practice holdings.

    Use it for how a paper order stands, and for their paper cash or holdings; always call them
    practice. Do not use it for their real portfolio. It needs nothing; each argument narrows the
    orders.
    """
    wanted = (await find_security(context, symbol)).symbol if symbol else None
    board = await context.exchange.board()
    async with context.database.read() as connection:
        account = await read_account(context, connection)
    account = await with_dividends(context, account)
    rows = [
        OrderRow.of(order)
        for order in sorted(account.orders, key=lambda order: (order.status != "open", -order.id))
        if order_id in (None, orders.number_of(order))
        and status in (None, order.status)
        and wanted in (None, order.symbol)
    ][(page - 1) * _ORDERS_SHOWN :]
    if page > 1 and not rows:
        raise Refusal("no_such_page", page=page)
    day, positions = session_for(board, context.now), account.holdings()
    stopped = no_longer_traded(board)
    owned = account.pending_bonus()
    owned.update({position.symbol: int(position.quantity) for position in positions})
    trading = [symbol for symbol in owned if symbol not in stopped]
    quotes = {symbol: board.quotes[symbol] for symbol in trading if symbol in board.quotes}
    worth = sum(owned[symbol] * quote.bar.close for symbol, quote in quotes.items())
    total = two_places(account.cash + worth) if len(quotes) == len(trading) else None
    return PaperAccount(
        dividends=[*map(PaperDividend.of, account.credits)],
        value_with_dividends=total,
        free_cash=account.free_cash(day),
        reserved_cash=account.reserved,
        unsettled_cash=account.unsettled_cash(day),
        total_value=total,
        holdings=[
            PaperHolding(
                symbol=position.symbol,
                quantity=int(position.quantity),
                free_to_sell=account.free_units(position.symbol, day),
                wacc=position.wacc,
                price=quotes[position.symbol].bar.close if position.symbol in quotes else None,
            )
            for position in positions
        ],
        no_longer_traded=[p.symbol for p in positions if p.symbol in stopped],
        orders=rows,
        has_next_page=len(rows) > _ORDERS_SHOWN,
        has_orders=bool(account.orders),
        dated=[board.stamp(quote, context.now) for quote in quotes.values()],
    )
